# Large cohorts: the cost of a variant, the set-up, and the screen against --no-screen.

# timed_scan LABEL FLAG...: runs once, and sets each to the wall time of a variant in the scan itself, in microseconds.
timed_scan() {
  repeats=1 measure "$(ours "${@:2}")"
  local seconds variants setup
  read -r variants seconds setup < <(sed -n 's/.*: \([0-9]*\) variants tested.*(\([0-9.]*\) s, of which \([0-9.]*\) s.*/\1 \2 \3/p' log)
  seconds=$(calc "$seconds - $setup")
  each=$(calc "1e6 * $seconds / $variants" 1)
  printf '%-44s %7s us a variant | set-up %5s s | %5d MB\n' "$1" "$each" "$(calc "$wall - $seconds" 1)" "$peak"
}

# The tables of the last two runs, as far as both go.
compare_screen() {
  paste <(composcan merge screened --out - 2>/dev/null) <(composcan merge out --out - 2>/dev/null) |
    awk -F '\t' 'NR == 1 { width = NF } NF == width' | awk -F '\t' -f "$root/scripts/bench/compare_screen.awk" | sed 's/^/  /'
}

study bgen 1000 200000 --rare-share 0 --signals 1
timed_scan "1,000 samples, BGEN" --bgen "$dir/genotypes.bgen"
small=$each
study bgen 8000 66000 --rare-share 0 --signals 1
timed_scan "8,000 samples, BGEN" --bgen "$dir/genotypes.bgen"
echo "  8,000 against 1,000 samples: $(calc "$each / $small" 1) times the cost"

study bgen 3000 50000 --signals 1
for metric in gunifrac aitchison gunifrac+knn:40:0.25; do
  timed_scan "3,000 samples, $metric" --bgen "$dir/genotypes.bgen" --metric "$metric"
  rm -rf screened && mv out screened
  timed_scan "  with --no-screen" --bgen "$dir/genotypes.bgen" --metric "$metric" --no-screen
  compare_screen
done

rm -rf cache
for format in bed bgen; do
  study "$format" 10000 98000 --rare-share 0 --signals 1
  [[ $format == bed ]] && input=(--bfile "$dir/genotypes") || input=(--bgen "$dir/genotypes.bgen")
  timed_scan "10,000 samples, $format" "${input[@]}" --cache cache
  quick=$each
  rm -rf screened && mv out screened
  timed_scan "  with --no-screen, and the cache" "${input[@]}" --cache cache --no-screen --chr 1,2
  echo "  the screen is $(calc "$each / $quick" 1) times as fast"
  compare_screen
  rm -r cache
done
