find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(simdjson REQUIRED)
find_package(OpenSSL REQUIRED)

caravan_layer(base fmt::fmt Threads::Threads)
target_link_libraries(caravan_base PRIVATE
  Boost::headers spdlog::spdlog simdjson::simdjson OpenSSL::Crypto)
