find_package(CLI11 REQUIRED)

caravan_layer(cli caravan_dsl caravan_broker)
target_link_libraries(caravan_cli PRIVATE CLI11::CLI11)
set_source_files_properties(command_main.cpp PROPERTIES
  COMPILE_DEFINITIONS CARAVAN_VERSION="${PROJECT_VERSION}")
# CLI11 is large, and parsing a command line needs no speed.
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O0)
