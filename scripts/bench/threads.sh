# One thread against all, the share of one thread's time in steps that cannot overlap, and the kernels against the peak.
scaling() {
  measure "$(threads=1 ours "${@:2}")"
  local single=$wall serial
  serial=$(sed -n 's/.*; \([0-9.]*\) s reading and writing in order.*/\1/p' log)
  measure "$(ours "${@:2}")"
  printf '%-44s %7.2f s, then %5.2f s | %s times as fast | serial share %s%%\n' "$1" "$single" "$wall" "$(calc "$single / $wall")" \
    "$(calc "100 * $serial / $single" 1)"
}
study bgen 318 1000000
scaling "BGEN, 318 samples" --bgen "$dir/genotypes.bgen"
study bed 318 1000000 --rare-share 0
scaling ".bed, 318 samples" --bfile "$dir/genotypes"
study vcf 318 200000
scaling "vcf.gz, 318 samples" --vcf "$dir/genotypes.vcf.gz"
[[ -e $dir/all.bcf ]] || bcftools view --threads "$threads" -Ob -o "$dir/all.bcf" "$dir/genotypes.vcf.gz"
scaling "BCF, 318 samples" --vcf "$dir/all.bcf"
"$build/tests/composcan_peak"
