composcan_library(io)
composcan_vectorise(genotypes/*.cpp)
target_link_libraries(composcan_io
  PUBLIC composcan_support
  PRIVATE PkgConfig::htslib PkgConfig::deflate PkgConfig::zstd PkgConfig::sqlite nlohmann_json::nlohmann_json
          PkgConfig::xxhash Boost::headers)

# The built-in tree is the text of these two files.
set(lm22 ${PROJECT_SOURCE_DIR}/configs/lm22.nwk ${PROJECT_SOURCE_DIR}/configs/lm22_names.tsv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lm22})
file(READ ${PROJECT_SOURCE_DIR}/configs/lm22.nwk LM22_TREE)
file(READ ${PROJECT_SOURCE_DIR}/configs/lm22_names.tsv LM22_NAMES)
configure_file(lm22.cpp.in lm22.cpp @ONLY)
target_sources(composcan_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/lm22.cpp)
