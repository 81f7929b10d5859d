#!/usr/bin/env bash
# Installs what is missing, builds, simulates a study in demo/ (or the folder given) and takes it to its report.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
demo=${1:-$root/demo}

install_packages build
target=composcan build_project
"$composcan" simulate --out "$demo" --samples 400 --related 0.5
"$composcan" run "$demo/study.toml" --overwrite

# show FILE COLUMN...
show() {
  awk -F '\t' -v wanted="${*:2}" 'NR == 1 { n = split(wanted, names, " "); for (i = 1; i <= NF; i++) place[$i] = i }
    NR <= 9 { for (i = 1; i <= n; i++) printf "  %-" (length(names[i]) < 12 ? 12 : length(names[i])) "s", $place[names[i]]; print "" }' "$1"
}
echo $'\nPlanted:'
show "$demo/truth.tsv" variant_id chromosome base_pair_location kind moves
echo $'\nFound (a lead may be a neighbour in LD):'
show "$demo/results/hits.tsv" variant_id chromosome base_pair_location kind p_value lineage independent
echo $'\nEnrichment in a survival GWAS of other people:'
show "$demo/results/enrichment.tsv" column leads leads_observed shift_p verdict
echo $'\nEnrichment in the same people, whose survival depends on genes only through their composition:'
show "$demo/results/enrichment_clinical.tsv" column leads leads_observed shift_p adjusted_p verdict
echo $'\n'"Open $demo/report.html"
