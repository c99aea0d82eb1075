find_package(date REQUIRED)
find_package(OpenSSL REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8)
find_package(LibXml2 REQUIRED)
find_library(JQ_LIBRARY jq REQUIRED)

caravan_layer(languages caravan_formats)
target_link_libraries(caravan_languages PRIVATE date::date-tz OpenSSL::Crypto PkgConfig::PCRE2 ${JQ_LIBRARY} ${LIBXML2_LIBRARIES})
set_source_files_properties(xml.cpp PROPERTIES INCLUDE_DIRECTORIES "${LIBXML2_INCLUDE_DIRS}")
