# The binary, the library, and how both are installed and packaged.

option(CARAVAN_MIMALLOC "Give the binary the mimalloc allocator" ON)

add_executable(caravan-cli src/main.cpp)
set_target_properties(caravan-cli PROPERTIES OUTPUT_NAME caravan)
if(CARAVAN_MIMALLOC)
  find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
  # First, so that it takes the place of the system's malloc.
  target_link_libraries(caravan-cli PRIVATE ${MIMALLOC_LIBRARY})
endif()
target_link_libraries(caravan-cli PRIVATE caravan_cli)
set(printer ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scylla-cdc-printer)
add_custom_command(TARGET caravan-cli POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink caravan ${printer})

# One shared library holds every layer, so a program that uses it needs no other dependency.
get_property(layers GLOBAL PROPERTY CARAVAN_LAYERS)
list(TRANSFORM layers REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)
add_library(caravan SHARED ${objects})
add_library(caravan::caravan ALIAS caravan)
target_link_libraries(caravan PRIVATE ${layers})
target_compile_features(caravan INTERFACE cxx_std_20)
target_include_directories(caravan INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(caravan PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(caravan-cli PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/caravan)
write_basic_package_version_file(caravan-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS caravan-cli)
install(PROGRAMS ${printer} TYPE BIN)
install(TARGETS caravan EXPORT caravan)
install(EXPORT caravan NAMESPACE caravan:: FILE caravan-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/caravan-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY include/caravan TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Caravan project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
include(CPack)
