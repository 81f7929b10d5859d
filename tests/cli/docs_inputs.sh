# Makes small stand-ins for the files that the manual's examples name.
simulate() { composcan simulate --out simulated --samples 120 --variants 1500 --signals 0 --format "$1"; }
simulate vcf
simulate bgen
simulate bed
mv simulated/{covariates.tsv,clinical.tsv,survival_gwas.tsv.gz,study.toml} .
mv simulated/composition.tsv cibersort.txt
mv simulated/genotypes.vcf.gz imputed.vcf.gz
mv simulated/genotypes.bgen imputed.bgen
for ending in bed bim fam; do cp simulated/genotypes.$ending cohort.$ending && cp cohort.$ending demo.$ending; done
awk 'BEGIN { print "ID_1 ID_2 missing\n0 0 0" } { print $2, $2, 0 }' cohort.fam >imputed.sample
awk '{ print $2 >"site" (1 + NR % 2) ".txt" }' cohort.fam
for chr in 1 2 3; do plink2 --bfile cohort --chr $chr --make-pgen --out imputed_chr$chr; done
for chr in 6 7 8; do plink2 --bfile cohort --chr $chr --export bgen-1.2 ref-first id-paste=iid --out chr$chr; done
printf 'chr1\t.\tgene\t1000\t2000\t.\t+\t.\tgene_name "A";\n' | gzip >gencode.gtf.gz

awk 'BEGIN { print "IID,B,T,NK" } { print $2 "," 50 + NR * 7 % 90 "," 300 + NR * 13 % 200 "," 10 + NR * 3 % 31 }' cohort.fam >counts.csv
awk -F , 'NR == 1 { split($0, types); print "barcode,donor,cell_type"; next }
  { for (t = 2; t <= NF; t++) for (k = 0; k < $t; k++) print "c" ++cell "," $1 "," types[t] }' counts.csv | gzip >cells.csv.gz
awk 'BEGIN { print "IID\tbatch" } { print $2 "\t" NR % 3 }' cohort.fam >batches.tsv
awk -F , 'NR > 1 { names = names "\t" $1; for (t = 2; t <= 4; t++) rows[t] = rows[t] "\t" 100 * $t / ($2 + $3 + $4) }
  END { print "clade_name" names; for (t = 2; t <= 4; t++) print "k__Bacteria|p__P|c__C|o__O|f__F|g__G" t rows[t] }' counts.csv >metaphlan.txt
composcan distance --composition counts.csv --out distMat379.txt
awk 'BEGIN { print "IID\tsmoke" } { print $2 "\t" NR % 2 }' cohort.fam >dataCovariate379.txt
