# The scan of survival beside a loop over R's coxph.fit and plink2's linear regression, with six covariates; then its growth.
install_packages bench-r
scan() { echo "composcan survival scan $* --clinical $dir/clinical.tsv --covar $dir/covariates.tsv --threads $threads --out out"; }

study bgen 1000 300000
versus "1,000 samples, BGEN" "$(scan --bgen "$dir/genotypes.bgen")" plink2 "$(plink --bgen "$dir/genotypes.bgen" ref-first --const-fid 0)"
measure "$(threads=1 scan --bgen "$dir/genotypes.bgen")"
tested=$(grep -o '[0-9]* variants tested' log | cut -d ' ' -f 1)
# R's time leaves out the reading of genotypes, and is scaled up from 1,000 variants.
loop=$(OPENBLAS_NUM_THREADS=1 Rscript -e 'a <- commandArgs(TRUE); library(survival); people <- read.delim(a[1]); y <- Surv(people$time, people$event)
  x <- cbind(model.matrix(~ ., read.delim(a[2])[-1])[, -1], 0); g <- matrix(rbinom(1e6, 2, 0.3), 1000); control <- coxph.control()
  cat(system.time(for (v in 1:1000) { x[, 7] <- g[, v]; coxph.fit(x, y, NULL, NULL, NULL, control, NULL, "efron", NULL) })[["elapsed"]] / 1000 * as.numeric(a[3]))' \
  "$dir/clinical.tsv" "$dir/covariates.tsv" "$tested")
report "the same on one thread" coxph.fit "$loop"

for samples in 5000 50000 500000; do
  study bed "$samples" 6000 --signals 1
  repeats=1 alone "$samples samples, .bed, 6,000 variants" "$(scan --bfile "$dir/genotypes")" 6000
done
