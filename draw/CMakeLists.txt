composcan_library(draw)
target_link_libraries(composcan_draw PUBLIC composcan_support PRIVATE PkgConfig::cairo Boost::headers)
