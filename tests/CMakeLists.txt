find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(composcan_tests ${sources})
target_link_libraries(composcan_tests PRIVATE composcan_engine GTest::gmock GTest::gtest_main Boost::headers
                      PkgConfig::htslib PkgConfig::deflate PkgConfig::zstd PkgConfig::sqlite)
# Tests spend their time in the libraries; optimising their own code would only lengthen the build.
target_compile_options(composcan_tests PRIVATE -O0)
add_dependencies(composcan_tests composcan)

set(locations COMPOSCAN_PROGRAM="$<TARGET_FILE:composcan>" COMPOSCAN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_source_files_properties(support/locations.cpp PROPERTIES COMPILE_DEFINITIONS "${locations}")
gtest_discover_tests(composcan_tests DISCOVERY_MODE PRE_TEST)
