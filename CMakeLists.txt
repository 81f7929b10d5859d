cmake_minimum_required(VERSION 3.22)
project(composcan VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "Genome scans for variants that change cell-type composition")

option(COMPOSCAN_TESTS "Build the tests" ON)
option(COMPOSCAN_STATIC "Link a program that needs no shared library" OFF)
# Another compiler may have other warnings, which should not stop a user's build.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  set(is_tested_compiler ON)
endif()
option(COMPOSCAN_WERROR "Treat compiler warnings as errors" ${is_tested_compiler})

set(COMPOSCAN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# -O3 is kept for the units that ask for it; elsewhere it only lengthens the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
                    -Wno-missing-field-initializers -fno-math-errno $<$<BOOL:${COMPOSCAN_WERROR}>:-Werror>)

if(COMPOSCAN_SANITIZE)
  add_compile_options(-fsanitize=${COMPOSCAN_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${COMPOSCAN_SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/per_isa.cmake)

include(cmake/libraries.cmake)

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
