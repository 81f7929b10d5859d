composcan_library(composcan_engine)
composcan_unit(composcan_engine scan O2 samples composition variants genotypes model setup scan kinship association survival simulation)
composcan_unit(composcan_engine readers O2 rows loci enrichment meta report workflow)
target_link_libraries(composcan_engine PUBLIC composcan_io composcan_stats composcan_draw)
