find_package(OpenSSL REQUIRED)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET GLOBAL liblz4)

caravan_layer(clients caravan_flow)
target_link_libraries(caravan_clients PRIVATE OpenSSL::Crypto PkgConfig::LZ4)
