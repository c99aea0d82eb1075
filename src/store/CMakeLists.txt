pkg_check_modules(RocksDB REQUIRED IMPORTED_TARGET rocksdb)
pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash)

caravan_layer(store caravan_clients)
target_link_libraries(caravan_store PRIVATE PkgConfig::RocksDB PkgConfig::xxHash)
