composcan_library(support)
target_link_libraries(composcan_support PUBLIC ${fmt_library} ${openmp_library})
target_compile_definitions(composcan_support PRIVATE COMPOSCAN_VERSION="${PROJECT_VERSION}")
