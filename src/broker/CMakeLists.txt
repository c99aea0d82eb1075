find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)

caravan_layer(broker caravan_store)
target_link_libraries(caravan_broker PRIVATE OpenSSL::Crypto ZLIB::ZLIB)
