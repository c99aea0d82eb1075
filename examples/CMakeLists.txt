# Each FOLDER/NAME.cpp is the program example-FOLDER-NAME, built on the public headers alone.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  add_executable(example-${folder}-${name} ${source})
  target_link_libraries(example-${folder}-${name} PRIVATE caravan::caravan)
endforeach()
