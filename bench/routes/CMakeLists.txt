find_package(simdjson REQUIRED)
add_executable(simdjson_loop simdjson_loop.cpp)
target_link_libraries(simdjson_loop PRIVATE simdjson::simdjson)
