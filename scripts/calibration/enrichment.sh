# Verdicts of `enrich`, for a scan of composition and a scan of survival that share none, half or all of their people.
# There are 1,200 people, whose genomes are mosaics of the 1000 Genomes Europeans in Debian's bolt-lmm-example.

tar xf "${EUROPEANS:-/usr/share/doc/bolt-lmm/examples/examples.tar.xz}" EUR_subset.{bed,bim,fam}
plink2 --bfile EUR_subset --maf 0.07 --thin 0.6 --seed "$seed" --export A-transpose --out real >log
awk -v seed="$seed" 'BEGIN { srand(seed); split("1/1 0/1 0/0", call); printf "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"
    for (i = 1; i <= 1200; i++) printf "\tp%d", i; print "" }
  NR % 200 == 2 { for (i = 1; i <= 1200; i++) source[i] = 7 + int(rand() * (NF - 6)) }
  NR > 1 { printf "%s\t%s\tv%d\tA\tC\t.\t.\t.\tGT", $1, $4, NR; for (i = 1; i <= 1200; i++) printf "\t%s", call[$source[i] + 1]; print "" }' \
  real.traw >mosaic.vcf
plink2 --vcf mosaic.vcf --make-bed --out people >log
plink2 --bfile people --maf 0.25 --thin-count 400 --seed "$seed" --export A-transpose --out candidates >log
composcan simulate --out tissue --samples 5000 --variants 22 --signals 0 2>log
tail -n +2 "${REAL_COMPOSITION:-tissue/composition.tsv}" | cut -f 2-23 >shares.tsv

# one_study SHARED LINK CAUSES NUMBER. LINK is the log hazard for a standard deviation of the myeloid share's log-odds. Each of
# the causal variants shifts one cell type, and acts on survival directly.
one_study() {
  awk -v seed="$((seed * 7919 + $1 * 1009 + 10#${2#0.} * 100003 + $4))" -v link="$2" -v n_causes="$3" "$awk_normal"'
    BEGIN { srand(seed); split("1 3 4 6 14 15 16 20", common) }
    FILENAME ~ /shares/ { pool[++n_pool] = $0; next }
    FNR > 1 && causes < n_causes && rand() < 0.2 {
      type = common[1 + causes++ % 8]; mean = 0; sign = rand() < 0.5 ? -1 : 1
      for (i = 1; i <= 1200; i++) mean += $(i + 6) / 1200
      for (i = 1; i <= 1200; i++) { shift[i, type] += 0.36 * ($(i + 6) - mean); direct[i] += 0.33 * sign * ($(i + 6) - mean) } }
    END { printf "IID" >"composition.tsv"; getline header <"../../tissue/composition.tsv"; print substr(header, index(header, "\t")) >"composition.tsv"
      for (i = 1; i <= 1200; i++) {
        split(pool[1 + int(rand() * n_pool)], share, "\t"); total = myeloid = 0
        for (t = 1; t <= 22; t++) { total += share[t] *= exp(shift[i, t] + 0.2 * normal()); if (t > 12) myeloid += share[t] }
        if (i <= 600) { printf "p%d", i >"composition.tsv"; for (t = 1; t <= 22; t++) printf "\t%g", share[t] / total >"composition.tsv"; print "" >"composition.tsv" }
        odds[i] = log((myeloid + 0.01) / (total - myeloid + 0.01)); sum += odds[i]; squares += odds[i] ^ 2 }
      sd = sqrt(squares / 1200 - (sum / 1200) ^ 2); print "IID\ttime\tevent" >"clinical.tsv"
      for (i = 601 - shared; i <= 1200 - shared; i++) {
        death = -log(1 - rand()) / exp(link * (odds[i] - sum / 1200) / sd + direct[i]); end = 4 * rand()
        print "p" i "\t" (death < end ? death : end) "\t" (death < end) >"clinical.tsv" } }' \
    shared="$1" ../../shares.tsv ../../candidates.traw
  local common=(--bfile ../../people --kinship none --threads 1)
  composcan gwas "${common[@]}" --composition composition.tsv --tree lm22 --out scan
  composcan survival scan "${common[@]}" --clinical clinical.tsv --beyond scan --out survival
  composcan merge survival --threads 1 --out survival.tsv
  for against in survival survival.tsv; do
    composcan enrich scan --column p_value --top 500 --threads 1 --against $against | tail -n 1 | cut -f 9,12
  done | paste -s
}
export -f one_study

row() {
  repeat "${STUDIES:-200}" one_study "${@:2}" | awk -v label="$1" '{ shift += $1 < 0.05; runs += $2 == "enriched"; file += $4 == "enriched"; open += $4 == "undecided" }
    END { printf "| %s | %.1f%% | %.1f%% | %.1f%% | %.1f%% |\n", label, 100 * shift / NR, 100 * runs / NR, 100 * file / NR, 100 * open / NR }'
}
printf '| study | shift test | our two runs | a file of summary statistics | of which undecided |\n|---|---|---|---|---|\n'
for shared in 0 300 600; do
  for link in 0 0.25 0.55; do row "null, $shared shared, link $link" $shared $link 0; done
done
for shared in 0 300 600; do row "24 causal variants, $shared shared, link 0" $shared 0 24; done
