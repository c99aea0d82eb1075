find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)

caravan_layer(io caravan_base)
target_link_libraries(caravan_io PRIVATE Boost::headers OpenSSL::SSL ZLIB::ZLIB)
