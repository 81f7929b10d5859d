# Vector loops are written once and compiled for each instruction set; the program chooses among them as it starts.
function(composcan_instruction_set target name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_per_isa.cpp)
  add_library(${target}_${name} OBJECT ${sources})
  target_include_directories(${target}_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target}_${name} PRIVATE COMPOSCAN_ISA=${name})
  target_compile_options(${target}_${name} PRIVATE -O3 -ffp-contract=fast -fno-trapping-math -fopenmp-simd ${ARGN})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${name}>)
endfunction()

# Adds every *_per_isa.cpp below the current folder to the target.
function(composcan_per_isa target)
  composcan_instruction_set(${target} portable)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    composcan_instruction_set(${target} avx2 -mavx2 -mfma)
    composcan_instruction_set(${target} avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)
  endif()
endfunction()
