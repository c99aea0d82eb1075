find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL REQUIRED)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET GLOBAL liblz4)

caravan_layer(clients caravan_flow)
target_link_libraries(caravan_clients PRIVATE Boost::headers OpenSSL::Crypto PkgConfig::LZ4)
