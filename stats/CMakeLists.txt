composcan_library(stats)
composcan_vectorise(enrichment.cpp)
target_link_libraries(composcan_stats PUBLIC composcan_support Eigen3::Eigen PRIVATE Boost::headers PkgConfig::openblas ${svm_library})
# Threads are ours alone, so that no result depends on their number.
target_compile_definitions(composcan_stats PUBLIC EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE)

# The vector loops are written once and compiled for each instruction set; the program chooses among them as it starts.
function(composcan_instruction_set name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_per_isa.cpp)
  add_library(composcan_${name} OBJECT ${sources})
  target_include_directories(composcan_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(composcan_${name} PRIVATE COMPOSCAN_ISA=${name})
  target_compile_options(composcan_${name} PRIVATE -O3 -ffp-contract=fast -fno-trapping-math -fopenmp-simd ${ARGN})
  target_sources(composcan_stats PRIVATE $<TARGET_OBJECTS:composcan_${name}>)
endfunction()

composcan_instruction_set(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  composcan_instruction_set(avx2 -mavx2 -mfma)
  composcan_instruction_set(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)
endif()
