# The commands other than the scan, at their usual size and at ten times that.
for samples in 450 4500; do
  study bed "$samples" 2000
  table="--composition $dir/composition.tsv --tree lm22 --threads $threads"
  test="composcan test $table --samples $dir/clinical.tsv --predictor age --permutations 999"
  survival="$table --clinical $dir/clinical.tsv"
  alone "distance, $samples samples" "composcan distance $table --out out/distances.tsv"
  alone "kinship, $samples samples" "composcan kinship --bfile $dir/genotypes --pairs out/pairs.tsv --threads $threads"
  alone "test, $samples samples" "$test"
  alone "test --method permanova" "$test --method permanova"
  repeats=1 alone "test --follow-up leave-one-out" "$test --follow-up leave-one-out"
  alone "survival cox" "composcan survival cox $survival"
  repeats=1 alone "survival predict" "composcan survival predict $survival"
  alone "survival landmark, PERMANOVA" "composcan survival landmark $survival --method permanova"
  repeats=1 alone "survival landmark, SVM, 9 permutations" \
    "composcan survival landmark $survival --method svm --years 2 --permutations 9"
done
