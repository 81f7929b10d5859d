# The default scan of 318 samples beside plink2 --glm, import included.
floors() {
  alone "$1, without the tests on all pairs" "$(ours "$@" --tests spread,lineages,profile)"
  alone "$1, reading alone" "$(ours "$@" --maf 0.4999 --kinship none)"
}
study bgen 318 1000000
versus_plink_on_bgen "BGEN, 8 bits, 1,000,000 variants" "$dir/genotypes.bgen"
floors --bgen "$dir/genotypes.bgen"
study vcf 318 200000
versus_plink_on_vcf "vcf.gz, 200,000 variants" "$dir/genotypes.vcf.gz"
floors --vcf "$dir/genotypes.vcf.gz"
cohort 318 1000000
floors --bfile "$dir/genotypes"
for flag in --bfile --pfile; do
  versus "$flag, 1,000,000 variants" "$(ours $flag "$dir/genotypes")" plink2 "$(plink $flag "$dir/genotypes")"
done

if [[ $real_vcf ]]; then
  if [[ ! -e real_common.bgen ]]; then
    resample "$real_vcf" 66 >real_all.vcf.gz
    resample <(bcftools view -i 'INFO/MAF > 0.05' "$real_vcf") 154 >real_common.vcf.gz
    for set in all common; do
      plink2 --vcf real_$set.vcf.gz dosage=DS --export bgen-1.2 bits=8 ref-first id-paste=iid --out real_$set &>log
    done
  fi
  for set in all common; do
    count=$(bgzip -dc real_$set.vcf.gz | grep -vc '^#')
    versus_plink_on_bgen "real records ($set), BGEN, $count" real_$set.bgen
    versus_plink_on_vcf "real records ($set), vcf.gz, $count" real_$set.vcf.gz
  done
fi
