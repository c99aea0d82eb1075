#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "languages/simple/term.h"

namespace caravan::simple {

// A method of Java's String, List, Map, Number or Object.
struct Method {
  enum class Of : uint8_t { text, list, map, number, date, anything };

  bool suits(const Value& value) const;

  Of of;
  std::string_view name;
  uint8_t least;
  uint8_t most;
  Value (*call)(const Value& self, const Arguments& arguments);
};

// Of several with one name, the first that suits a value is the one to call.
std::span<const Method> methods();

// The item at `index`, counted from the end if `from_end`. Throws if there is none.
Value item_at(const Value& list, int64_t index, bool from_end = false);
// The items of a list or the entries of a map.
int64_t size_of(const Value& value);

}  // namespace caravan::simple
