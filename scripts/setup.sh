# Sourced by the other scripts: installs missing packages and builds the program.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
composcan=$build/composcan

# install_packages GROUP...
install_packages() {
  local group package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian: make sure that the equivalents of scripts/packages.txt are installed." >&2
    return
  fi
  for group in "$@"; do
    for package in $(sed -n "s/^$group://p" "$root/scripts/packages.txt"); do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# [target=NAME] build_project CMAKE_OPTION...
# A compiler takes up to 2.5 GB.
build_project() {
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING "$@" >&2
  local jobs
  jobs=$(awk -v cores="$(nproc)" '$1 == "MemAvailable:" { fit = int($2 / 2500000); print fit < 1 ? 1 : fit < cores ? fit : cores }' /proc/meminfo)
  cmake --build "$build" --parallel "$jobs" --target "${target:-all}" >&2
}

# unpack_mice PREFIX: the genotypes of 1,940 related mice (Valdar et al. 2006), from Debian's gemma-doc.
unpack_mice() {
  local ending
  for ending in bed bim fam; do gzip -dc "/usr/share/doc/gemma/example/mouse_hs1940.$ending.gz" >"$1.$ending"; done
}
