#!/usr/bin/env bash
# Checks the order of the folders and the format of all code, then lints it.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
cd "$root"

install_packages lint
scripts/check_folders.sh
mapfile -t code < <(git ls-files --cached --others --exclude-standard '*.cpp' '*.h')
clang-format-16 --dry-run --Werror "${code[@]}"
mapfile -t python < <(git ls-files --cached --others --exclude-standard '*.py')
black --quiet --diff --check --line-length 120 "${python[@]}"
pyflakes3 "${python[@]}"

# The linter reads each folder as one unit, and cannot use GCC's precompiled headers.
export build=$build/lint
cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DCOMPOSCAN_UNIT_PER_FOLDER=ON \
  -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON >/dev/null

# A unit that passed is not linted again until one of its files, their headers or the rules change.
export passed=${XDG_CACHE_HOME:-$HOME/.cache}/composcan-lint
mkdir -p "$passed"
lint() {
  local key
  key=$({
    clang-tidy-16 --version
    g++ -std=c++20 -I. -MM -MG "$1" | tr -s ' \\' '\n' | grep -E '\.(h|cpp)$' | xargs cat .clang-tidy 2>/dev/null
  } | sha256sum | cut -c1-32)
  [[ -e $passed/$key ]] && return
  clang-tidy-16 -p "$build" --quiet "$1" 2> >(grep -v 'warnings\? generated' >&2) && touch "$passed/$key"
}
export -f lint
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" | sort -u | tr '\n' '\0' |
  xargs -0 -P "$(nproc)" -n 1 bash -c 'lint "$0"'
echo "Format and lint are clean."
