find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB simulations CONFIGURE_DEPENDS calibration/*.cpp)
list(FILTER simulations EXCLUDE REGEX "/main\\.cpp$")
add_library(composcan_calibration STATIC ${simulations})
composcan_compile_as_unit(composcan_calibration "")
target_link_libraries(composcan_calibration PUBLIC composcan_engine)
add_executable(composcan_calibrate calibration/main.cpp)
target_link_libraries(composcan_calibrate PRIVATE composcan_calibration)

add_executable(composcan_peak peak/main.cpp)
composcan_per_isa(composcan_peak)
target_link_libraries(composcan_peak PRIVATE composcan_stats)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp io/*.cpp stats/*.cpp engine/*.cpp cli/*.cpp conformance/*.cpp)
add_executable(composcan_tests ${sources})
target_link_libraries(composcan_tests PRIVATE composcan_calibration GTest::gmock GTest::gtest_main Boost::headers
                      PkgConfig::htslib)
# Tests spend their time in the libraries; optimising their own code would only lengthen the build.
target_compile_options(composcan_tests PRIVATE -O0)
composcan_compile_as_unit(composcan_tests "")
target_precompile_headers(composcan_tests PRIVATE <algorithm> <filesystem> <fmt/format.h> <Eigen/Core> <gmock/gmock.h>)
add_dependencies(composcan_tests composcan)

set(locations COMPOSCAN_PROGRAM="$<TARGET_FILE:composcan>" COMPOSCAN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_source_files_properties(support/locations.cpp PROPERTIES COMPILE_DEFINITIONS "${locations}")
gtest_discover_tests(composcan_tests DISCOVERY_MODE PRE_TEST)

# Every build compiles the fuzz targets, so that they keep up; only scripts/fuzz.sh links them with libFuzzer.
add_library(composcan_fuzz_support OBJECT fuzz/harness.cpp)
target_link_libraries(composcan_fuzz_support PUBLIC composcan_io)
foreach(parser bgen vcf bed pgen biom newick table shard)
  if(COMPOSCAN_SANITIZE MATCHES "fuzzer")
    add_executable(fuzz_${parser} fuzz/${parser}_fuzzer.cpp)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${parser} OBJECT fuzz/${parser}_fuzzer.cpp)
  endif()
  target_link_libraries(fuzz_${parser} PRIVATE composcan_fuzz_support)
endforeach()
