#!/usr/bin/env bash
# Times composcan beside its peers, on inputs that it makes in bench/. Let nothing else run meanwhile.
#
#   scripts/bench.sh [SECTION...]     default: scan. "all" runs every file in scripts/bench/
#
# THREADS (2), REPEATS (3; the fastest counts), SEED (1) and BENCH_DIR change the set-up. REAL_VCF names a VCF from
# Minimac4, whose records the scan section then resamples and times too.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

threads=${THREADS:-2} repeats=${REPEATS:-3} seed=${SEED:-1}
real_vcf=${REAL_VCF:+$(realpath "$REAL_VCF")}
install_packages build bench
build_project
mkdir -p "${BENCH_DIR:-$root/bench}"
cd "${BENCH_DIR:-$root/bench}"
PATH=$build:$PATH
source "$root/scripts/bench/measure.bash"

sections=("${@:-scan}")
[[ ${sections[0]} == all ]] && mapfile -t sections < <(basename -s .sh "$root"/scripts/bench/*.sh)
echo "$(composcan --version), $(plink2 --version), $threads threads of $(sed -n 's/^model name.*: //p;T;q' /proc/cpuinfo)"
for section in "${sections[@]}"; do
  printf '\n== %s\n' "$section"
  source "$root/scripts/bench/$section.sh"
done
