#!/usr/bin/env bash
# Runs a study on Slurm: a job that checks for relatives, an array job with a task for each chromosome, and a final
# job once all have succeeded.
#
#   slurm.sh STUDY.toml [SBATCH_OPTION...]     for example: slurm.sh study.toml --partition=short --mem=16G
#
# Submit it again after a failure; finished work is skipped. COMPOSCAN names the program if it is not on the path.
#SBATCH --job-name=composcan
#SBATCH --cpus-per-task=4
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

# Slurm refuses two ways of asking for memory at once, and --array is for the scan alone.
memory=(--mem=4G) array=--array=1-${#chromosomes[@]} options=()
for ((i = 2; i <= $#; i++)); do
  case ${!i} in
    --array | -a) i=$((i + 1)) array=--array=${!i} && continue ;;
    --array=* | -a*) array=${!i} && continue ;;
    --mem | --mem=* | --mem-per-*) memory=() ;;
  esac
  options+=("${!i}")
done
submit() { sbatch --parsable "${memory[@]}" "${options[@]}" --kill-on-invalid-dep=yes "$@"; }

first=$(submit "$0" --prepare "$program" "$study")
scan=$(submit --dependency="afterok:${first%%;*}" "$array" "$0" --scan "$program" "$study" "${chromosomes[@]}")
final=$(submit --dependency="afterok:${scan%%;*}" "$0" --finish "$program" "$study")
echo "Submitted the check as job ${first%%;*}, the scan as job ${scan%%;*}, and the report as job ${final%%;*}."
