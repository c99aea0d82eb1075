find_package(date REQUIRED)
find_package(OpenSSL REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8)

caravan_layer(languages caravan_formats)
target_link_libraries(caravan_languages PRIVATE date::date-tz OpenSSL::Crypto PkgConfig::PCRE2)
