# Permutation tests and survival. composcan's times are of the whole command; R's are of the test alone.
install_packages bench-r
for samples in 450 2000; do
  study bed "$samples" 100
  composcan distance --composition "$dir/composition.tsv" --tree lm22 --out "$dir/unifrac.tsv" 2>log
  # R's time for 9,999 permutations, from the difference between two shorter runs.
  read -r adonis energy < <(Rscript -e 'a <- commandArgs(TRUE); d <- as.dist(read.delim(a[1], row.names = 1)); x <- read.delim(a[2])
    scaled <- function(f, b) (system.time(f(b + 9))[["elapsed"]] - system.time(f(9))[["elapsed"]]) / b * 9999
    invisible(c(loadNamespace("vegan"), loadNamespace("energy"))); b <- if (nrow(x) < 1000) 1000 else 150
    cat(scaled(function(b) vegan::adonis2(d ~ age, x, permutations = b), b),
        scaled(function(b) energy::dcor.test(d, dist(x$age), R = b), 3 * b), "\n")' "$dir/unifrac.tsv" "$dir/clinical.tsv")
  test="composcan test --distance $dir/unifrac.tsv --samples $dir/clinical.tsv --predictor age --threads $threads"
  measure "$test --method permanova"
  report "PERMANOVA, $samples samples, 9,999 times" adonis2 "$adonis"
  measure "$test --method dcor"
  report "dcor, $samples samples, 9,999 times" dcor.test "$energy"
  alone "CODAK, $samples samples, 9,999 times" "$test"
done

study bed 28 100
alone "CODAK, 28 samples, a million times" \
  "composcan test --composition $dir/composition.tsv --samples $dir/clinical.tsv --predictor sex --permutations 1000000 --threads $threads"
study bed 449 100
survival="--composition $dir/composition.tsv --clinical $dir/clinical.tsv --tree lm22 --threads $threads"
alone "survival cox, 449 samples" "composcan survival cox $survival --covar-name age,sex"
repeats=1 alone "survival predict, 9 kernels x 100 splits" "composcan survival predict $survival --metric nine"
repeats=1 alone "survival landmark, 3 horizons" "composcan survival landmark $survival"
