cmake_minimum_required(VERSION 3.25)
project(priced LANGUAGES CXX)

if(NOT TARGET caravan::caravan)
  find_package(caravan REQUIRED)
endif()

add_executable(priced priced.cpp)
target_link_libraries(priced PRIVATE caravan::caravan)
