# The check for relatives beside a scan without it, and the mixed model beside GEMMA on the same traits.
for format in bgen bed vcf; do
  study "$format" 318 1000000
  input=(--vcf "$dir/genotypes.vcf.gz")
  [[ $format == bgen ]] && input=(--bgen "$dir/genotypes.bgen")
  [[ $format == bed ]] && input=(--bfile "$dir/genotypes")
  measure "$(ours "${input[@]}" --kinship none)"
  plain=$wall
  measure "$(ours "${input[@]}")"
  printf '%-44s %7.2f s, of which the check is %s%%\n' "$format, 1,000,000 variants" "$wall" "$(calc "100 * ($wall - $plain) / $plain" 1)"
done

# Simulated compositions for the real mice. GEMMA makes one kinship matrix, decomposes it once, and scans each type.
unpack_mice mice
study bed 1940 20
awk -F '\t' -v OFS='\t' 'NR == FNR { split($0, f, /[ \t]/); id[NR + 1] = f[2]; next } FNR > 1 { $1 = id[FNR] } 1' \
  mice.fam "$dir/composition.tsv" >mice_composition.tsv
tail -n +2 mice_composition.tsv | cut -f 2- >mice_traits.txt
gemma="OPENBLAS_NUM_THREADS=$threads gemma -bfile mice -p mice_traits.txt -maf 0.05 -outdir out"
repeats=1 measure "$gemma -gk 2 -o k; $gemma -k out/k.sXX.txt -eigen -o k
                   for t in \$(seq 22); do $gemma -d out/k.eigenD.txt -u out/k.eigenU.txt -lmm 3 -n \$t -o t\$t; done"
peer=("$wall" "$peak")
scan="composcan gwas --bfile mice --composition mice_composition.tsv --tree lm22 --effects --threads $threads --out out/run"
measure "$scan --kinship always"
report "1,940 mice, a matrix for each chromosome" GEMMA "${peer[@]}"
measure "plink2 --bfile mice --nonfounders --maf 0.05 --make-rel bin4 square --threads $threads --out out/k
         $scan --kinship out/k.rel.bin"
report "1,940 mice, one matrix, as GEMMA has" GEMMA "${peer[@]}"
