#pragma once

#include <cstdint>

#include "caravan/error.h"

namespace caravan {

// One finding about a route, made at load.
struct Problem {
  enum class Kind : uint8_t {
    error,
    needs_java,  // Valid for Camel, but only with Java code or a JVM language.
    warning,
    note,
  };

  bool fatal() const { return kind <= Kind::needs_java; }
  // "orders.yaml:12:7: error: ...", with the hint on a second line.
  std::string describe() const;

  Kind kind;
  Error error;
};

}  // namespace caravan
