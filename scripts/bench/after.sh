# hits and report with their default settings, each beside the scan that it follows.
after() {
  alone "$1: the scan" "$2"
  rm -rf scanned && mv out scanned
  alone "$1: hits" "composcan hits scanned --effects out/effects.tsv --threads $threads"
  alone "$1: report" "composcan report scanned --out out/report.html --threads $threads"
}

unpack_mice mice
awk 'BEGIN { print "IID\tCD8\tother" } $6 != "NA" { s = 1 / (1 + exp(2 - $6 / 2)); print $2 "\t" s "\t" 1 - s }' mice.fam >cd8.tsv
after "1,410 mice" "composcan gwas --bfile mice --composition cd8.tsv --threads $threads --out out"
study bgen 1200 100000 --signals 40
after "40 signals in 1,200 people" "$(ours --bgen "$dir/genotypes.bgen")"
study bed 200000 6000 --signals 1
repeats=1 after "200,000 people" "$(ours --bfile "$dir/genotypes")"
study bed 318 6000000 --rare-share 0
repeats=1 after "6,000,000 variants" "$(ours --bfile "$dir/genotypes")"

# Three cohorts of 106, with 27 lineages each.
for k in 0 1 2; do
  awk -v k=$k 'NR % 3 == k { print $2 }' "$dir/genotypes.fam" >cohort.txt
  [[ -d $dir/cohort$k ]] || repeats=1 measure "$(ours --bfile "$dir/genotypes" --keep cohort.txt --maf 0 --mac 0 --effects --kinship none); mv out $dir/cohort$k"
done
for ending in tsv.zst tsv.gz; do
  repeats=1 alone "meta of three runs, to .$ending" "composcan meta $dir/cohort[012] --threads $threads --out out/meta.$ending"
done
