composcan_library(composcan_draw)
composcan_unit(composcan_draw all O2 .)
target_link_libraries(composcan_draw PUBLIC composcan_support PRIVATE PkgConfig::cairo Boost::headers)
