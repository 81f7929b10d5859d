# The paper's size, whole: 318 samples and 6,123,277 variants that nearly all pass the filters.
study bgen 318 100000 --rare-share 0
alone "100,000 variants, BGEN" "$(ours --bgen "$dir/genotypes.bgen")"
study bgen 318 6123277 --rare-share 0
repeats=1 alone "6,123,277 variants, nine distances" "$(ours --bgen "$dir/genotypes.bgen" --metric nine)"
repeats=1 versus_plink_on_bgen "6,123,277 variants, one distance" "$dir/genotypes.bgen"
rm -rf whole && mv out whole

# Each step after the scan, beside decompressing its inputs and compressing its output with the usual programs.
survival=$dir/survival_gwas.tsv.gz
shards="zstdcat whole/shards/*.tsv.zst"
versus "merge to plain text" "composcan merge whole --threads $threads --out out/all.tsv" zstdcat "$shards >out/all.tsv"
repeats=1 versus "merge to BGZF, with its index" "composcan merge whole --threads $threads --out out/all.tsv.gz" \
  bgzip "$shards | bgzip -@ $threads >out/all.tsv.gz"
versus "enrich, three columns" "composcan enrich whole --threads $threads --against $survival" zcat "$shards >/dev/null; zcat $survival >/dev/null"

install_packages bench-r
composcan merge whole --out - 2>log | cut -f 1,2,8,9 >four_columns.tsv
measure "composcan plot whole --threads $threads --manhattan out/manhattan.png"
# R is timed from after it has read the table; composcan from start to end.
qqman=$(Rscript -e 'x <- read.delim("four_columns.tsv", colClasses = c("integer", "integer", "character", "numeric"))
  cat(system.time({ png("out/qqman.png", 2158, 895, res = 300)
    qqman::manhattan(x, "chromosome", "base_pair_location", "p_value", "variant_id"); dev.off() })[["elapsed"]])')
report "Manhattan plot, PNG" qqman "$qqman"
