add_executable(cdc-consumer consumer.cpp)
target_link_libraries(cdc-consumer PRIVATE caravan::caravan)
