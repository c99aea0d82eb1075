find_package(OpenSSL REQUIRED)

caravan_layer(cdc caravan_store caravan_clients)
target_link_libraries(caravan_cdc PRIVATE OpenSSL::Crypto)
set_source_files_properties(formats.cpp PROPERTIES
  COMPILE_DEFINITIONS CARAVAN_VERSION="${PROJECT_VERSION}")
