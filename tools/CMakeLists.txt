composcan_library(composcan_tools)
composcan_unit(composcan_tools all O2 .)
target_link_libraries(composcan_tools PUBLIC composcan_engine PRIVATE CLI11::CLI11)

add_executable(composcan main.cpp)
target_link_libraries(composcan PRIVATE composcan_tools)
set_target_properties(composcan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS composcan)
