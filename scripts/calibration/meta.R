# Three cohorts, the last with its alleles swapped, against one scan of all their people.

set.seed(as.integer(Sys.getenv("SEED", "1")))
n <- if (Sys.getenv("REAL_COMPOSITION") == "") 900 else 447
all_shares <- read_shares(n)
columns <- c("p_value", "lineage_p", "profile_p", "spread_p", "kernel_p", "distance_p", "heterogeneity_p")

prepare <- function(n_variants) {
  run("composcan simulate --out study --format bed --signals 0 --rare-share 0 --samples", n, "--variants", n_variants)
  run("plink2 --bfile study/genotypes --ref-allele force study/genotypes.bim 5 2 --make-bed --out swapped >/dev/null")
  ids <- read.table("study/genotypes.fam")$V2
  for (k in 1:3) writeLines(ids[seq_along(ids) %% 3 == k - 1], paste0("cohort", k))
  ids
}

scan_and_pool <- function(ids, shares) {
  write_tsv(data.frame(IID = ids, shares, check.names = FALSE), "shares.tsv")
  gwas <- "composcan gwas --composition shares.tsv --tree lm22 --covar study/covariates.tsv --kinship none --effects --overwrite"
  for (k in 1:3) run(gwas, "--bfile", if (k == 3) "swapped" else "study/genotypes", paste0("--keep cohort", k), paste0("--out scan", k))
  run("composcan meta scan1 scan2 scan3 --out meta.tsv")
  gwas
}

ids <- prepare(440)
run("cut -f2,5 study/genotypes.bim >alleles; plink2 --bfile study/genotypes --export A --export-allele alleles --out calls >/dev/null")
g <- as.matrix(read.table("calls.raw", header = TRUE)[-(1:6)])
common <- which(abs(colMeans(g) - 1) < 0.6)
print_row("signal", "median -log10 p, pooled", "kept by meta")
print_row(rep("---", 3))
for (signal in c(names(lineages), "spread")) {
  both <- replicate(as.integer(Sys.getenv("STUDIES", "20")), {
    cause <- sample(common, 1)
    shares <- all_shares[sample(nrow(all_shares), n), ]
    if (signal == "spread") {
      logs <- log(replace(shares, shares == 0, NA))
      shares <- exp(scale(logs, scale = FALSE) * 1.3^(g[, cause] - 1) + rep(colMeans(logs, na.rm = TRUE), each = n))
      shares <- prop.table(replace(shares, is.na(shares), 0), 1)
    } else {
      shares <- plant(shares, signal, g[, cause], log(lineages[[signal]][[2]]) * sqrt(379 / n))
    }
    run(scan_and_pool(ids, shares), "--bfile study/genotypes --out pooled && composcan merge pooled --out pooled.tsv")
    vapply(c("pooled.tsv", "meta.tsv"), function(f) with(read_tsv(f), neg_log_10_p_value[variant_id == paste0("sim", cause)]), 0)
  })
  print_row(signal, sprintf("%.1f", median(both[1, ])), percent(sum(both[2, ]) / sum(both[1, ])))
}

# The last study's first variants, against metafor.
meta <- read_tsv("meta.tsv")[1:100, ]
cohorts <- lapply(1:3, function(k) {
  run("composcan merge", paste0("scan", k), "--out cohort.tsv")
  with(read_tsv("cohort.tsv"), cbind(effect.T * if (k == 3) -1 else 1, effect_se.T)[match(meta$variant_id, variant_id), ])
})
gaps <- vapply(which(meta$n_studies == 3), function(v) {
  fit <- metafor::rma(sapply(cohorts, `[`, v, 1), sei = sapply(cohorts, `[`, v, 2), method = "FE")
  c(abs(fit$b - meta$effect.T[v]), abs(fit$se - meta$effect_se.T[v])) / fit$se
}, c(0, 0))
cat(sprintf("\nThe effect on T and its standard error are within %.1g standard errors of metafor's.\n\n", max(gaps)))

ids <- prepare(200000)
p <- do.call(rbind, lapply(1:5, function(study) {
  scan_and_pool(ids, all_shares[sample(nrow(all_shares), n), ])
  run("awk -F '\\t' -v OFS='\\t' '{ print $9, $19, $18, $17, $14, $12, $(NF - 1) }' meta.tsv >p.tsv")
  read_tsv("p.tsv")[columns]
}))
print_row("level", paste0("`", columns, "`"))
print_row(rep("---", length(columns) + 1))
for (level in c(0.01, 0.001, 1e-4)) print_row(level, sprintf("%.2f", colMeans(p < level, na.rm = TRUE) / level))
