# False positives of `survival scan` with 40 events among 600 people, at an allele frequency of 0.05.

# one_study HERITABILITY NUMBER. The frailty has a standard deviation of 1.5. Two pairs in five are twins, and the others siblings.
one_study() {
  awk -v seed="$2" -v h2="$1" "$awk_normal"'BEGIN { srand(seed) }
    { shared = h2 * (int((NR - 1) / 2) % 5 < 2 ? 1 : 0.5); frailty = NR % 2 ? normal() : shared * frailty + sqrt(1 - shared ^ 2) * normal()
      age = normal(); print $2, -log(1 - rand()) / exp((h2 > 0) * 1.5 * frailty + 0.5 * age), age }' ../../study/genotypes.fam |
    sort -g -k 2 | awk 'BEGIN { print "IID time event age" } NR <= 40 { end = $2 } { print $1, end, (NR <= 40), $3 }' >clinical.txt
  composcan survival scan --bfile ../../rare --kinship-from ../../study/genotypes --maf 0 --clinical clinical.txt --covar-name age --threads 1 --out scan
  composcan merge scan --threads 1 --out - | awk -v mixed="$(grep -c '"mixed": true' scan/run.json)" \
    'NR > 1 { a += $9 < 0.01; b += $9 < 0.001; c += $9 < 1e-4 } END { print NR - 1, a, b, c, mixed }'
}
export -f one_study

printf '| people | tests | 0.01 | 0.001 | 1e-4 | mixed model |\n|---|---|---|---|---|---|\n'
for related in 0 1; do
  composcan simulate --out study --format bed --samples 600 --variants 20000 --signals 0 --related $related --seed "$seed" 2>log
  awk -v seed="$seed" -v related=$related '{ ids = ids "\t" $2 }
    END { srand(seed); print "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT" ids
      for (v = 0; v < 20000; v++) {
        printf "%d\t%d\t.\tA\tC\t.\t.\t.\tGT", 1 + v / 1000, 1 + v
        for (i = 0; i < NR; i++) for (h = 0; h < 2; h++) {
          if (!(related && i % 2 && (int(i / 2) % 5 < 2 || rand() < 0.5))) allele[h] = rand() < 0.05
          printf "%s%d", h ? "/" : "\t", allele[h] }
        print "" } }' study/genotypes.fam >rare.vcf
  plink2 --vcf rare.vcf --make-bed --out rare >log
  repeat "${STUDIES:-200}" one_study "$([[ $related == 1 ]] && echo 0.8 || echo 0)" | awk -v related=$related '{ for (k = 1; k <= 5; k++) sum[k] += $k }
    END { printf "| %s | %d | %.2f | %.2f | %.2f | %.0f%% |\n", related ? "twins and siblings, heritable frailty" : "unrelated", sum[1],
      sum[2] / sum[1] / 0.01, sum[3] / sum[1] / 0.001, sum[4] / sum[1] / 1e-4, 100 * sum[5] / NR }'
done
