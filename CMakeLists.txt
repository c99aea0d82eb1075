cmake_minimum_required(VERSION 3.25)
project(caravan VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Camel routes, a message broker and database connectors in one binary")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "GCC 12 and older miscompile Caravan's coroutines. "
                      "Configure with -DCMAKE_CXX_COMPILER=clang++-19. "
                      "A program that links an installed Caravan may use GCC 12.")
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)

# Lowest layer first: a folder uses only those named before it.
foreach(layer base io flow clients store cdc broker model engine formats languages patterns
              components dsl admin cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

include(cmake/products.cmake)

if(PROJECT_IS_TOP_LEVEL)
  find_package(GTest QUIET)
  if(GTest_FOUND)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(examples)
    add_subdirectory(bench)
  endif()
endif()
