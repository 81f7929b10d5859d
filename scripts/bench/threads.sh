# One thread against all, with the serial share that Amdahl's law then implies, and the kernels against the core's peak.
scaling() {
  measure "$(threads=1 ours "${@:2}")"
  local single=$wall
  measure "$(ours "${@:2}")"
  printf '%-44s %7.2f s, then %5.2f s | %s times as fast | serial share %s%%\n' "$1" "$single" "$wall" "$(calc "$single / $wall")" \
    "$(calc "100 * ($threads * $wall / $single - 1) / ($threads - 1)" 1)"
}
study bgen 318 1000000
scaling "BGEN, 318 samples" --bgen "$dir/genotypes.bgen"
study vcf 318 200000
scaling "vcf.gz, 318 samples" --vcf "$dir/genotypes.vcf.gz"
study bed 318 1000000 --rare-share 0
scaling ".bed, 318 samples" --bfile "$dir/genotypes"
"$build/tests/composcan_peak"
