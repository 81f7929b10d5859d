composcan_library(stats PRECOMPILE ${common_headers} <Eigen/Core>)
composcan_per_isa(composcan_stats)
set_source_files_properties(enrichment.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(composcan_stats PUBLIC composcan_support Eigen3::Eigen
                      PRIVATE Boost::headers ${lapacke_library} PkgConfig::openblas ${svm_library})
# Threads are ours alone, so that no result depends on their number.
target_compile_definitions(composcan_stats PUBLIC EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE
                           PRIVATE HAVE_LAPACK_CONFIG_H LAPACK_COMPLEX_CPP)
