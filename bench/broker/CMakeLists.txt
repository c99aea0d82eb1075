add_executable(stomp_load stomp_load.cpp)
target_link_libraries(stomp_load PRIVATE caravan_flags)
