#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "caravan/value.h"

namespace caravan::broker::selector {

// In a LIKE pattern, the other items are bytes.
constexpr int16_t any_character = -1;
constexpr int16_t any_text = -2;

struct Node {
  enum class Kind : uint8_t {
    literal,
    identifier,
    // Arithmetic.
    negate,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    // These give true, false or unknown.
    equal,
    less,
    less_or_equal,
    between,
    in,
    like,
    is_null,
    logical_not,
    logical_and,
    logical_or,
  };

  Kind kind = Kind::literal;
  std::vector<Node> operands;
  Value value;  // A literal, or an identifier's name.
  std::vector<int16_t> pattern;
  size_t height = 0;
};

// Throws Code::bad_message.
Node parse(std::string_view text);

}  // namespace caravan::broker::selector
