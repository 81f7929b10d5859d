# What the calibrations in R share. They run in an empty folder, with composcan on the path.

options(scipen = 9)

run <- function(...) {
  command <- paste(...)
  if (system(paste("{", command, "; } 2>log")) != 0) stop(command, "\n", paste(readLines("log"), collapse = "\n"))
}
read_tsv <- function(path) read.delim(path, check.names = FALSE, quote = "")
write_tsv <- function(table, path) write.table(table, path, sep = "\t", quote = FALSE, row.names = FALSE)
percent <- function(x) sprintf("%.1f%%", 100 * mean(x, na.rm = TRUE))
print_row <- function(...) cat("|", paste(c(...), collapse = " | "), "|\n")

# The 379 Europeans of the 1000 Genomes Project in Debian's bolt-lmm-example, on chromosomes 17 to 22.
read_europeans <- function() {
  untar("/usr/share/doc/bolt-lmm/examples/examples.tar.xz", paste0("EUR_subset.", c("bed", "bim", "fam")))
  ids <- read.table("EUR_subset.fam")$V2
  variants <- setNames(read.table("EUR_subset.bim")[c(1, 2, 4)], c("chromosome", "id", "position"))
  bytes <- as.integer(readBin("EUR_subset.bed", "raw", file.size("EUR_subset.bed"))[-(1:3)])
  codes <- rbind(bytes %% 4, bytes %/% 4 %% 4, bytes %/% 16 %% 4, bytes %/% 64)
  list(ids = ids, variants = variants, g = matrix(c(2L, NA, 1L, 0L)[codes + 1], ncol = nrow(variants))[seq_along(ids), ])
}

# Shares of the 22 LM22 types: of the samples in REAL_COMPOSITION if that is set, and else simulated.
read_shares <- function(n) {
  path <- Sys.getenv("REAL_COMPOSITION")
  if (path == "") {
    run("composcan simulate --out tissue --variants 22 --signals 0 --samples", 10 * n)
    path <- "tissue/composition.tsv"
  }
  as.matrix(read.delim(path, row.names = 1, check.names = FALSE)[1:22])
}

# For each lineage: its types, and a factor for each allele that gives p near 1e-12 in 379 people at a frequency of 0.3.
lineages <- list(Myeloid = list(13:22, 1.55), T = list(4:10, 1.5), NK = list(11:12, 1.75), T_cells_CD8 = list(4, 2.1))

plant <- function(shares, lineage, g, log_fold) {
  types <- lineages[[lineage]][[1]]
  shares[, types] <- shares[, types] * exp(log_fold * (g - mean(g)))
  shares / rowSums(shares)
}
