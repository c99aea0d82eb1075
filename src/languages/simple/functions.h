#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "languages/simple/term.h"

namespace caravan::simple {

// A function that needs nothing but the values of its arguments.
struct Function {
  // Which argument the function works on. It comes first when the function runs.
  enum class Subject : uint8_t {
    none,
    first,  // The body, if there are only `least` arguments.
    third,  // The body, if there are fewer than three.
    test,   // The first, written as a predicate; the body if there is none.
  };

  std::string_view name;
  Subject subject;
  uint8_t least;
  uint8_t most;
  Value (*run)(const Arguments& arguments);
};

std::span<const Function> text_functions();
std::span<const Function> list_functions();

}  // namespace caravan::simple
