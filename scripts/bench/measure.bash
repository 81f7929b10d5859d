# What the sections of scripts/bench.sh share.

# measure COMMAND: sets wall and cpu (seconds) and peak (MB) from the fastest of the repeats.
measure() {
  local start
  for ((round = 0; round < repeats; round++)); do
    rm -rf out && mkdir out
    start=$EPOCHREALTIME
    /usr/bin/time -o usage -f '%U %S %M' bash -o pipefail -c "$1" >log 2>&1 || { cat log >&2 && exit 1; }
    awk -v start="$start" -v end="$EPOCHREALTIME" '{ printf "%.3f %.3f %.0f\n", end - start, $1 + $2, $3 / 1024 }' usage
  done >rounds
  read -r wall cpu peak < <(sort -g rounds)
}

calc() { awk "BEGIN { printf \"%.${2:-2}f\", $1 }"; }

# report LABEL PEER_NAME PEER_SECONDS [PEER_MB]: prints the last measurement beside a peer's.
report() {
  printf '%-44s %7.2f s %5d MB | %-9s %7.2f s %8s | %6s times as fast\n' \
    "$1" "$wall" "$peak" "$2" "$3" "${4:+$4 MB}" "$(calc "$3 / $wall")"
}

# versus LABEL OUR_COMMAND PEER_NAME PEER_COMMAND
versus() {
  measure "$4"
  local peer=("$wall" "$peak")
  measure "$2"
  report "$1" "$3" "${peer[@]}"
}

# alone LABEL COMMAND [VARIANTS]
alone() {
  measure "$2"
  printf '%-44s %7.2f s %5d MB%s\n' "$1" "$wall" "$peak" "${3:+ | $(calc "1e6 * $cpu / $3") us of CPU a variant}"
}

# study FORMAT SAMPLES VARIANTS [FLAG...]: simulates it once, and sets dir.
study() {
  dir=$(IFS=_ && echo "study_${*}_$seed")
  [[ -e $dir/phenotypes.tsv ]] && return
  composcan simulate --out "$dir" --format "$1" --samples "$2" --variants "$3" --seed "$seed" "${@:4}" 2>log
  # plink2 gets the 16 commonest cell types as log-ratios to Macrophages M0, and sex as a number.
  sed 's/female/2/; s/male/1/' "$dir/covariates.tsv" >"$dir/plink_covariates.tsv"
  awk -F '\t' 'BEGIN { split("2 4 5 7 8 9 10 12 13 14 16 17 18 19 20 21", types, " ") }
    { printf "%s", NR == 1 ? "IID" : $1
      for (t = 1; t <= 16; t++) printf "\t%s", NR == 1 ? "y" t : log(($types[t] + 1e-4) / ($15 + 1e-4))
      print "" }' "$dir/composition.tsv" >"$dir/phenotypes.tsv"
}

# cohort SAMPLES VARIANTS [FLAG...]: a study in dir with its calls as .bed and .pgen.
cohort() {
  study bed "$@"
  [[ -e $dir/genotypes.pgen ]] || plink2 --bfile "$dir/genotypes" --make-pgen --out "$dir/genotypes" &>log
}

# Both print the command for the study in dir, with the same covariates, filters and threads.
ours() {
  echo "composcan gwas $* --composition $dir/composition.tsv --tree lm22 --covar $dir/covariates.tsv --threads $threads --out out"
}
plink() {
  echo "plink2 $* --pheno $dir/phenotypes.tsv --pheno-name ${phenotypes:-y1} --covar $dir/plink_covariates.tsv" \
    "--covar-variance-standardize --maf 0.05 --mac 10 --geno 0.1 dosage --glm hide-covar --threads $threads --out out/plink"
}

versus_plink_on_bgen() {
  versus "$1" "$(ours --bgen "$2" "${@:3}")" plink2 "$(plink --bgen "$2" ref-first --const-fid 0)"
}
versus_plink_on_vcf() {
  versus "$1" "$(ours --vcf "$2" "${@:3}")" plink2 "$(plink --vcf "$2" dosage=DS)"
}

# resample VCF COPIES: the records again and again along the genome, for the samples of the study in dir. Every copy
# draws its samples anew, so LD stays real within a copy and copies are independent.
resample() {
  gzip -dcf "$1" | awk -F '\t' -v copies="$2" -v seed="$seed" -v names="$(tail -n +2 "$dir/covariates.tsv" | cut -f1 | paste -s)" '
    /^##/ { if (!/^##contig/) print; next }
    /^#/ { for (c = 1; c <= 22; c++) print "##contig=<ID=" c ">"
           print "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t" names; next }
    { line[++m] = $0; if (m == 1) first = $2; span = $2 - first + 1000; available = NF - 9 }
    END { srand(seed); n = split(names, unused, "\t"); each = int((copies + 21) / 22)
          for (copy = 0; copy < copies; copy++) {
            for (i = 1; i <= n; i++) pick[i] = 10 + int(rand() * available)
            for (r = 1; r <= m; r++) {
              split(line[r], f, "\t")
              printf "%d\t%d\t%s_%d\t%s\t%s\t.\t.\t%s\t%s", 1 + int(copy / each), f[2] - first + 1 + copy % each * span, f[3], copy, f[4], f[5], f[8], f[9]
              for (i = 1; i <= n; i++) printf "\t%s", f[pick[i]]
              print "" } } }' | bgzip -@ "$threads"
}
