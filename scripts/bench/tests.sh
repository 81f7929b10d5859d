# Many tests in one pass, and distances.
study bgen 318 300000
measure "$(ours --bgen "$dir/genotypes.bgen")"
one=$wall
measure "$(ours --bgen "$dir/genotypes.bgen" --metric nine)"
echo "nine distances: $wall s, $(calc "$wall / $one") times one distance's $one s"
phenotypes=y1-y16 versus_plink_on_bgen "16 or more cell types, 300,000 variants" "$dir/genotypes.bgen" --tests cell-types
echo "  (composcan tested $(zstdcat out/shards/*0001.tsv.zst | sed -n 1p | grep -o 'beta\.' | wc -l) types, and plink2 16)"

install_packages bench-r
study bed 2000 100
measure "composcan distance --composition $dir/composition.tsv --tree lm22 --threads $threads --out out/unifrac.tsv"
# GUniFrac wants every type on a tip, so Monocytes get one of length 0.
gunifrac=$(Rscript -e 'a <- commandArgs(TRUE); p <- as.matrix(read.delim(a[1], row.names = 1))
  colnames(p) <- read.delim(a[3], header = FALSE)[[2]]
  text <- gsub("\\s", "", sub("^[^]]*]", "", paste(readLines(a[2]), collapse = "")))
  tree <- ape::read.tree(text = sub(")Monocytes:", ",Monocytes:0):", text, fixed = TRUE))
  cat(system.time(GUniFrac::GUniFrac(p, tree, alpha = 0.5))[["elapsed"]])' \
  "$dir/composition.tsv" "$root/configs/lm22.nwk" "$root/configs/lm22_names.tsv")
report "UniFrac, 2,000 samples, written out" GUniFrac "$gunifrac"
