composcan_library(composcan_stats)
composcan_unit(composcan_stats basics O2 . loops distributions composition meta simulation)
composcan_unit(composcan_stats scan O2 covariance batches traits scan scan/statistics locus)
composcan_unit(composcan_stats cohort O2 kinship survival association)
composcan_per_isa(composcan_stats)
target_link_libraries(composcan_stats PUBLIC composcan_support Eigen3::Eigen
                      PRIVATE Boost::headers ${lapacke_library} PkgConfig::openblas ${svm_library})
# Threads are ours alone, so that no result depends on their number.
target_compile_definitions(composcan_stats PUBLIC EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE
                           PRIVATE HAVE_LAPACK_CONFIG_H LAPACK_COMPLEX_CPP)
