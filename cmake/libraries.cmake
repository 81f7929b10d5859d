# Most of the compiler's time goes into headers, and into templates that many files share. So several folders are
# compiled as one unit. The linter takes each folder alone, which shows a missing #include.
option(COMPOSCAN_UNIT_PER_FOLDER "Compile each folder as a unit of its own" OFF)

# GCC would spend a tenth of its time collecting garbage. This lets it use about 2.5 GB.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT COMPOSCAN_UNIT_PER_FOLDER)
  add_compile_options(--param=ggc-min-heapsize=1000000)
endif()

# Without a name for the unit, each folder is one.
function(composcan_compile_as_unit target unit)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(group ${folder} NAME)
    if(unit AND NOT COMPOSCAN_UNIT_PER_FOLDER)
      set(group ${unit})
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# composcan_unit(LIBRARY UNIT LEVEL FOLDER...) compiles the folders' files into the library, as one unit. A release
# build optimises it at the level: O2, or O3 where plain loops must be vectorised. Nothing lower will do, as the linker
# may take any unit's copy of an inline function.
function(composcan_unit library unit level)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "(/main|_per_isa)\\.cpp$")
  set(part ${library}_${unit})
  add_library(${part} OBJECT ${sources})
  target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${part} PRIVATE $<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
  target_link_libraries(${part} PRIVATE $<TARGET_PROPERTY:${library},LINK_LIBRARIES>)
  if(NOT COMPOSCAN_SANITIZE)
    target_compile_options(${part} PRIVATE $<$<CONFIG:Release>:-${level}>)
  endif()
  composcan_compile_as_unit(${part} ${unit})
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:${part}>)
endfunction()

function(composcan_library name)
  add_library(${name} STATIC)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()
