# Every genotype format at 318 samples, then other shapes of study.
study vcf 318 100000
vcf=$dir/genotypes.vcf.gz
if [[ ! -e $dir/converted ]]; then
  for field in GT DS GP; do bcftools annotate --threads "$threads" -x "^FORMAT/$field" -Oz -o "$dir/$field.vcf.gz" "$vcf"; done
  bcftools view --threads "$threads" -Ob -o "$dir/all.bcf" "$vcf"
  bgzip -dc "$vcf" >"$dir/plain.vcf"
  export_as() { plink2 --vcf "$1" "$2" --export "$3" "$4" ref-first id-paste=iid --out "$dir/$5" &>log; }
  export_as "$dir/DS.vcf.gz" dosage=DS bgen-1.2 bits=16 zlib16
  export_as "$dir/DS.vcf.gz" dosage=DS bgen-1.3 bits=8 zstd8
  export_as "$dir/DS.vcf.gz" dosage=DS bgen-1.3 bits=16 zstd16
  export_as "$vcf" dosage=HDS bgen-1.2 bits=8 phased8
  touch "$dir/converted"
fi
versus "vcf.gz, GT alone" "$(ours --vcf "$dir/GT.vcf.gz")" plink2 "$(plink --vcf "$dir/GT.vcf.gz")"
versus_plink_on_vcf "vcf.gz, DS alone" "$dir/DS.vcf.gz"
versus "vcf.gz, GP alone" "$(ours --vcf "$dir/GP.vcf.gz")" plink2 "$(plink --vcf "$dir/GP.vcf.gz" dosage=GP)"
versus_plink_on_vcf "plain VCF" "$dir/plain.vcf"
versus "BCF" "$(ours --vcf "$dir/all.bcf")" plink2 "$(plink --bcf "$dir/all.bcf" dosage=DS)"
for form in zlib16 zstd8 zstd16 phased8; do versus_plink_on_bgen "BGEN, $form" "$dir/$form.bgen"; done

study bgen 318 300000
COMPOSCAN_SIMD=avx2 versus_plink_on_bgen "BGEN, with AVX2 alone" "$dir/genotypes.bgen"
COMPOSCAN_SIMD=portable versus_plink_on_bgen "BGEN, portable code" "$dir/genotypes.bgen"
study bgen 318 300000 --rare-share 0.85
versus_plink_on_bgen "BGEN, 85% rare variants" "$dir/genotypes.bgen"
study bgen 318 300000 --missing-rate 0.05
versus_plink_on_bgen "BGEN, 5% missing calls" "$dir/genotypes.bgen"
study bgen 50 300000
versus_plink_on_bgen "BGEN, 50 samples" "$dir/genotypes.bgen"
study bgen 20000 10000
awk 'NR % 66 == 2 && ++kept <= 300 { print $1 }' "$dir/covariates.tsv" >keep.txt
versus "BGEN, 300 kept of 20,000" "$(ours --bgen "$dir/genotypes.bgen" --keep keep.txt)" plink2 \
  "$(plink --bgen "$dir/genotypes.bgen" ref-first --const-fid 0 --keep keep.txt)"
