find_package(ZLIB REQUIRED)

caravan_layer(formats caravan_engine)
target_link_libraries(caravan_formats PRIVATE ZLIB::ZLIB)
