#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clients/cql/type.h"

namespace caravan::cql {

// Some of a key column's values, in the server's order for their type. Bounds are cells.
class Interval {
 public:
  static Interval all(Type::Kind kind);
  static Interval only(std::string cell);
  static Interval blobs_starting_with(std::string prefix);

  bool is_single() const { return single_; }
  const std::optional<std::string>& low() const { return low_; }    // Included.
  const std::optional<std::string>& high() const { return high_; }  // Left out.

  // Parts that cover it exactly, in order; none if it cannot be divided.
  std::vector<Interval> divide() const;

 private:
  std::string cell_at(uint64_t digit) const;

  Type::Kind kind_ = Type::Kind::custom;
  bool single_ = false;
  std::optional<std::string> low_;
  std::optional<std::string> high_;
  // Its values start with the stem, and go on with one of these digits: a byte, a code point, or
  // for a type of fixed size the whole value's rank.
  std::string stem_;
  uint64_t first_ = 0;
  uint64_t last_ = 0;
};

}  // namespace caravan::cql
