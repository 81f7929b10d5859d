# Larger cohorts beside plink2: whole commands, the cost of each further variant, and the set-up.

# further LABEL VARIANTS OUR_FLAGS PEER_FLAGS: the whole command, and what it takes beyond a scan of chromosome 22.
further() {
  local part peer_part peer
  measure "$(plink "$4" --chr 22)" && peer_part=$wall
  measure "$(plink "$4")" && peer=$wall
  measure "$(ours "$3" --chr 22)" && part=$wall
  measure "$(ours "$3")"
  report "$1" plink2 "$peer"
  printf '  set-up %.2f s; each further variant %s us, %s times as fast\n' "$part" \
    "$(calc "1e6 * ($wall - $part) / $2" 1)" "$(calc "($peer - $peer_part) / ($wall - $part)")"
}

cohort 1000 100000 --signals 1
all_types=$(seq -s , -f y%g 16)
for flag in --bfile --pfile; do
  phenotypes=$all_types versus "1,000 samples, $flag, 16 types" "$(ours $flag "$dir/genotypes")" plink2 \
    "$(phenotypes=$all_types plink $flag "$dir/genotypes")"
done
study bgen 1000 100000
phenotypes=$all_types versus_plink_on_bgen "1,000 samples, BGEN, 16 types" "$dir/genotypes.bgen"
study vcf 1000 30000
phenotypes=$all_types versus_plink_on_vcf "1,000 samples, vcf.gz, 16 types" "$dir/genotypes.vcf.gz"

for size in "8000 30000" "100000 10000"; do
  read -r samples variants <<<"$size"
  cohort "$samples" "$variants" --signals 1
  for flag in --bfile --pfile; do further "$samples samples, $flag" "$variants" "$flag $dir/genotypes" "$flag $dir/genotypes"; done
  study bgen "$samples" "$variants" --signals 1
  further "$samples samples, BGEN" "$variants" "--bgen $dir/genotypes.bgen" "--bgen $dir/genotypes.bgen ref-first --const-fid 0"
done
study bgen 8000 30000 --signals 1
further "8000 samples, BGEN, reading alone" 30000 "--bgen $dir/genotypes.bgen --maf 0.499 --kinship none" \
  "--bgen $dir/genotypes.bgen ref-first --const-fid 0"
