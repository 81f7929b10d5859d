composcan_library(engine PRECOMPILE ${common_headers} <Eigen/Core>)
target_link_libraries(composcan_engine PUBLIC composcan_io composcan_stats composcan_draw)
