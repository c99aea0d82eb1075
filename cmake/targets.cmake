# How every target of the project is compiled.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(CARAVAN_WERROR "Treat compiler warnings as errors" OFF)

add_library(caravan_flags INTERFACE)
target_include_directories(caravan_flags INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_options(caravan_flags INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -fno-omit-frame-pointer
  -ftls-model=initial-exec $<$<BOOL:${CARAVAN_WERROR}>:-Werror>)

# caravan_layer(NAME [DEPENDENCY...]): the static library caravan_NAME, from every source file
# in and below the calling folder.
function(caravan_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(caravan_${name} STATIC ${sources})
  target_link_libraries(caravan_${name} PUBLIC caravan_flags ${ARGN})
  set_property(GLOBAL APPEND PROPERTY CARAVAN_LAYERS caravan_${name})
endfunction()
