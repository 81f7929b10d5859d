# Our Cox models against R's coxph and cox.zph, with tied times, delayed entry, strata and a category without events.

library(survival)
set.seed(as.integer(Sys.getenv("SEED", "1")))
run("composcan simulate --out . --format bed --samples 500 --variants 200 --signals 1")
run("cut -f2,5 genotypes.bim >alleles; plink2 --bfile genotypes --export A --export-allele alleles --out calls >/dev/null")
g <- as.matrix(read.table("calls.raw", header = TRUE)[-(1:6)])
people <- transform(read_tsv("clinical.tsv"), time = ceiling(time / 90), centre = sample(letters[1:3], 500, TRUE))
people <- transform(people, entry = floor(time * runif(500) * (runif(500) < 0.5)), stage = ifelse(event == 0 & runif(500) < 0.1, "0", sample(c("I", "II"), 500, TRUE)))
write_tsv(people, "people.tsv")
logs <- log(as.matrix(read_tsv("composition.tsv")[-1]) + 1e-4)

largest <- function(ours, theirs) sprintf("%.0e", max(abs(ours - theirs)))
print_row("model", "scan: beta", "se", "score test's z", "cox: beta", "se", "ph_p", "ph_global_p")
print_row(rep("---", 8))
compare <- function(label, flags, formula, zph = TRUE) {
  fit <- function(x, ...) suppressWarnings(coxph(update(formula, . ~ . + x), cbind(people, x), x = TRUE, ...))
  last <- function(f) c(tail(coef(f), 1), sqrt(tail(diag(vcov(f)), 1)))
  flags <- paste("--clinical people.tsv", flags)
  run("composcan survival scan --bfile genotypes --fit-p 1 --overwrite --out scan", flags, "&& composcan merge scan --out scan.tsv")
  scan <- read_tsv("scan.tsv")
  calls <- g[, as.integer(sub("sim", "", scan$variant_id))]
  full <- apply(calls, 2, function(x) last(fit(x)))
  null <- coef(suppressWarnings(coxph(formula, people)))
  score <- sqrt(apply(calls, 2, function(x) fit(x, init = c(null, 0), iter.max = 0)$score))
  run("composcan survival cox --composition composition.tsv --reference-type 'Macrophages M0' --out cox.tsv", flags)
  cox <- read_tsv("cox.tsv")
  fits <- lapply(cox$cell_type, function(type) fit(logs[, type] - logs[, "Macrophages M0"]))
  ph <- if (zph) sapply(fits, function(f) cox.zph(f)$table[c("x", "GLOBAL"), "p"])
  print_row(label, largest(scan$beta, full[1, ]), largest(scan$standard_error, full[2, ]), largest(-qnorm(scan$p_value / 2)[score < 2], score[score < 2]),
            largest(cox$beta, sapply(fits, last)[1, ]), largest(cox$se, sapply(fits, last)[2, ]),
            if (zph) c(largest(cox$ph_p, ph[1, ]), largest(cox$ph_global_p, ph[2, ])) else c("", ""))
}
compare("ties", "--covar-name age,sex", Surv(time, event) ~ age + sex)
compare("entry", "--covar-name age,sex --entry entry", Surv(entry, time, event) ~ age + sex)
compare("entry and strata", "--covar-name age --entry entry --strata centre,sex", Surv(entry, time, event) ~ age + strata(centre, sex))
compare("a category without events", "--covar-name age,stage", Surv(time, event) ~ age + stage, zph = FALSE)
