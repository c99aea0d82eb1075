# Each source is one libFuzzer target. Its first line names the layers it needs:
#   // Layers: base model
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  file(STRINGS ${source} first_line LIMIT_COUNT 1)
  string(REPLACE "// Layers: " "" layers "${first_line}")
  separate_arguments(layers)
  list(TRANSFORM layers PREPEND caravan_)
  if(CARAVAN_FUZZ)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    # Still compiled, so that a target cannot rot between fuzzing runs.
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${layers})
endforeach()
