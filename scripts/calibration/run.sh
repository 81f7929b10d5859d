#!/usr/bin/env bash
# Prints the tables of docs/calibration.md that come from whole studies, run through the command line.
#
#   scripts/calibration/run.sh loci|meta|cox|survival|enrichment
#   scripts/calibration/run.sh designs [--help]
#
# STUDIES and SEED change the set-up. REAL_COMPOSITION names a tab-separated table of the 22 LM22 types in CIBERSORT's order, whose
# samples then take the place of simulated ones.
set -euo pipefail
source "$(dirname "$0")/../setup.sh"
[[ ${REAL_COMPOSITION:-} ]] && REAL_COMPOSITION=$(realpath "$REAL_COMPOSITION")

install_packages build calibrate
target=composcan build_project
PATH=$build:$PATH
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
here=$root/scripts/calibration
if [[ -d $here/$1 ]]; then
  /usr/bin/python3 -B "$here/$1" "${@:2}"
elif [[ -e $here/$1.R ]]; then
  Rscript -e 'for (file in commandArgs(TRUE)) source(file)' "$here/studies.R" "$here/$1.R"
else
  source "$here/studies.bash"
  source "$here/$1.sh"
fi
