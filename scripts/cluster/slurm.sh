#!/usr/bin/env bash
# Runs a study on Slurm: a job that checks for relatives, an array job with a task for each chromosome, and a final
# job once all have succeeded.
#
#   slurm.sh STUDY.toml [SBATCH_OPTION...]     for example: slurm.sh study.toml --partition=short --mem=16G
#
# Submit it again after a failure; finished work is skipped. COMPOSCAN names the program if it is not on the path.
#SBATCH --job-name=composcan
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=2:00:00
#SBATCH --requeue
set -euo pipefail

# Slurm runs a copy of this file from another folder, so a job gets all it needs as arguments.
case ${1:-} in
  --scan)
    chromosomes=("${@:4}")
    exec "$2" run "$3" --chr "${chromosomes[SLURM_ARRAY_TASK_ID - 1]}"
    ;;
  --prepare | --finish) exec "$2" run "$3" "$1" ;;
  "" | -*)
    echo "usage: $0 STUDY.toml [SBATCH_OPTION...]" >&2
    exit 2
    ;;
esac

program=$(command -v "${COMPOSCAN:-composcan}") || { echo "composcan is not on the path. Set COMPOSCAN." >&2 && exit 1; }
program=$(realpath -s "$program")
study=$(realpath -s "$1")
list=$("$program" run "$study" --print chromosomes)
mapfile -t chromosomes <<<"$list"

first=$(sbatch --parsable "${@:2}" "$0" --prepare "$program" "$study")
scan=$(sbatch --parsable --dependency="afterok:${first%%;*}" --kill-on-invalid-dep=yes --array="1-${#chromosomes[@]}" "${@:2}" \
  "$0" --scan "$program" "$study" "${chromosomes[@]}")
final=$(sbatch --parsable --dependency="afterok:${scan%%;*}" --kill-on-invalid-dep=yes "${@:2}" "$0" --finish "$program" "$study")
echo "Submitted the check as job ${first%%;*}, the scan as job ${scan%%;*}, and the report as job ${final%%;*}."
