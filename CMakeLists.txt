cmake_minimum_required(VERSION 3.22)
project(composcan VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "Genome scans for variants that change cell-type composition")

option(COMPOSCAN_TESTS "Build the tests" ON)
option(COMPOSCAN_STATIC "Link a program that needs no shared library" OFF)
option(COMPOSCAN_WERROR "Treat compiler warnings as errors" OFF)

set(COMPOSCAN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# -O3 is kept for the files that ask for it with composcan_vectorise(); elsewhere it only lengthens the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
                    -Wno-missing-field-initializers -fno-math-errno $<$<BOOL:${COMPOSCAN_WERROR}>:-Werror>)

if(COMPOSCAN_SANITIZE)
  add_compile_options(-fsanitize=${COMPOSCAN_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${COMPOSCAN_SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/per_isa.cmake)

# One library a folder, made of every .cpp file below it.
function(composcan_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "(/main|_per_isa)\\.cpp$")
  add_library(composcan_${name} STATIC ${sources})
  target_include_directories(composcan_${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

function(composcan_vectorise)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
endfunction()

add_subdirectory(support)
add_subdirectory(io)
add_subdirectory(stats)
add_subdirectory(draw)
add_subdirectory(engine)
add_subdirectory(tools)

include(cmake/packaging.cmake)

if(COMPOSCAN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
