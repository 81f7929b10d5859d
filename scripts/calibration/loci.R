# Plants one or two causal variants on real LD, and counts what `hits` finds within a megabase.

set.seed(as.integer(Sys.getenv("SEED", "1")))
people <- read_europeans()
all_shares <- read_shares(length(people$ids))
variants <- people$variants
frequency <- colMeans(people$g) / 2
common <- which(pmin(frequency, 1 - frequency) >= 0.1)
pick <- function(x) x[sample.int(length(x), 1)]

choose_causes <- function(count, r2_range) {
  repeat {
    first <- pick(common)
    if (count == 1) return(first)
    near <- common[variants$chromosome[common] == variants$chromosome[first] & abs(variants$position[common] - variants$position[first]) < 1e5]
    r2 <- cor(people$g[, first], people$g[, near, drop = FALSE])^2
    near <- near[r2 >= r2_range[1] & r2 < r2_range[2]]
    if (length(near) > 0) return(c(first, pick(near)))
  }
}

one_study <- function(count, r2_range, strength) {
  causes <- choose_causes(count, r2_range)
  lineage <- pick(names(lineages))
  shares <- all_shares[sample(nrow(all_shares), length(people$ids)), ]
  log_folds <- sample(c(-1, 1), count, TRUE) * strength * log(lineages[[lineage]][[2]]) * sqrt(0.42 / apply(people$g[, causes, drop = FALSE], 2, var))
  for (k in seq_along(causes)) shares <- plant(shares, lineage, people$g[, causes[k]], log_folds[k])
  write_tsv(data.frame(IID = people$ids, shares, check.names = FALSE), "shares.tsv")
  at <- variants[causes[1], ]
  run("rm -rf scan; composcan gwas --bfile EUR_subset --composition shares.tsv --tree lm22 --kinship none --out scan",
      sprintf("--range %d:%d-%d", at$chromosome, max(at$position - 1000000L, 1L), at$position + 1000000L))
  run("composcan hits scan --permute 0 --out hits.tsv --effects effects.tsv --credible credible.tsv")
  hits <- read_tsv("hits.tsv")
  signals <- hits$variant_id[hits$independent == 1]
  if (length(signals) == 0) return(list(n = 0))
  credible <- read_tsv("credible.tsv")
  effects <- read_tsv("effects.tsv")
  # Each signal is held against the cause that it is in the strongest LD with.
  r <- cor(people$g[, causes, drop = FALSE], people$g[, match(signals, variants$id), drop = FALSE], use = "complete.obs")
  own <- apply(abs(r), 2, which.max)
  truth <- exp(log_folds[own] * sign(r[cbind(own, seq_along(own))]))
  effects <- effects[match(paste(signals, lineage), paste(effects$variant_id, effects$lineage)), ]
  list(n = length(signals), size = hits$credible_size[hits$independent == 1],
       holds = vapply(signals, function(s) any(variants$id[causes] %in% credible$variant_id[credible$lead == s]), TRUE),
       covers = effects$fold_change_low <= truth & truth <= effects$fold_change_high)
}

report <- function(label, count, r2_range = NULL, strength = 1) {
  studies <- replicate(as.integer(Sys.getenv("STUDIES", "200")), one_study(count, r2_range, strength), simplify = FALSE)
  of <- function(name) unlist(lapply(studies, `[[`, name))
  print_row(label, percent(of("n") == 0), percent(of("n") == 1), percent(of("n") == 2), percent(of("n") > 2),
            percent(of("holds")), median(of("size")), percent(of("covers")))
}

print_row("causes", "no signal", "one", "two", "more", "sets with a cause", "median set", "intervals that cover")
print_row(rep("---", 8))
report("one", 1)
report("one, weaker", 1, strength = 0.7)
report("two, r² below 0.1", 2, c(0, 0.1))
report("two, r² from 0.1 to 0.5", 2, c(0.1, 0.5))
