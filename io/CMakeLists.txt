composcan_library(composcan_io)
composcan_unit(composcan_io tables O2 . tables compositions results)
composcan_unit(composcan_io genotypes O3 genotypes)
target_link_libraries(composcan_io
  PUBLIC composcan_support
  PRIVATE PkgConfig::htslib PkgConfig::deflate PkgConfig::zstd PkgConfig::sqlite nlohmann_json::nlohmann_json
          PkgConfig::xxhash PkgConfig::minizip PkgConfig::utf8proc PkgConfig::hdf5 Boost::headers)

# The built-in tree is the text of these files.
function(read_config variable name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/${name})
  file(READ ${PROJECT_SOURCE_DIR}/configs/${name} text)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()
read_config(LM22_TREE lm22.nwk)
read_config(LM22_NAMES lm22_names.tsv)
read_config(IMMUNEDECONV_NAMES immunedeconv_names.tsv)
configure_file(lm22.cpp.in lm22.cpp @ONLY)
target_sources(composcan_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/lm22.cpp)
