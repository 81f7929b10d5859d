#!/usr/bin/env bash
# Prints how often the binomial and the shift test reject, for pairs of studies that share real LD and no people.
#
#   scripts/calibration/enrichment.sh VCF     one region from Minimac4, which is tiled along the genome
set -euo pipefail
source "$(dirname "$0")/../setup.sh"
source "$root/scripts/bench/measure.bash"
region=$(realpath "$1") threads=$(nproc) pairs=${PAIRS:-20}

install_packages build bench
target=composcan build_project
PATH=$build:$PATH
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

# Each study draws its own people for every tile. 20 cell types' scans of one, against 20 of the other, make 400 pairs.
bcftools view -i 'INFO/MAF > 0.05' "$region" | awk '/^#/ || NR % 3 == 0' >common.vcf
for seed in 1 2; do
  dir=study$seed
  composcan simulate --out $dir --samples 150 --variants 22 --signals 0 --seed $seed 2>log
  resample common.vcf 440 >$dir.vcf.gz
  awk -v seed=$seed -v n="$pairs" 'BEGIN { srand(seed) } { printf "%s", $1
    for (t = 0; t <= n; t++) printf "\t%s", NR == 1 ? "t" t : t == 0 ? 1 : exp(4 * rand()); print "" }' $dir/covariates.tsv >$dir.tsv
  composcan gwas --vcf $dir.vcf.gz --composition $dir.tsv --tests cell-types --reference-type t0 --out scan$seed 2>log
  composcan merge scan$seed --out scan$seed.tsv 2>log
done

# rates LABEL: reads rows of enrich.
rates() {
  awk -F '\t' -v label="$1" '$1 != "column" { n++; binomial += $6 < 0.05; shift += $9 < 0.05 }
    END { printf "| %s | %d | %.1f%% | %.1f%% |\n", label, n, 100 * binomial / n, 100 * shift / n }'
}
enrich() { composcan enrich scan1 --column p --top 2000 --against "$@" 2>log; }
printf '| second study | pairs | binomial | shift test |\n|---|---|---|---|\n'
for ((t = 1; t <= pairs; t++)); do enrich scan2.tsv --p-col "p.t$t"; done | rates "independent"

# A planted overlap: one in ten of the first study's best variants is made significant in the second.
for ((t = 1; t <= pairs; t++)); do
  awk -F '\t' -v c=$((10 + 3 * t)) 'NR == FNR { if (FNR > 1 && $c < 0.01 && rand() < 0.1) planted[$8]; next }
    { print $8, (FNR == 1 ? "P" : $8 in planted ? 0.01 : $c) }' scan1.tsv scan2.tsv >planted.txt
  enrich planted.txt | grep -P "^p.t$t\t"
done | rates "a tenth of the best variants shared"
