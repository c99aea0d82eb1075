#pragma once

#include <string_view>

#include "base/text.h"

namespace caravan {

// Whether a header of this name can steer an endpoint: name a file, a query, an operation or a
// destination. A consumer drops those that arrive from the network, unless its route opts in.
inline bool is_steering_header(std::string_view name) {
  constexpr std::string_view prefixes[] = {"Camel", "org.apache.camel.", "Caravan"};
  constexpr std::string_view names[] = {"operation", "indexName",        "indexType",
                                        "indexId",   "indexRouting",     "waitForActiveShards",
                                        "useScroll", "scrollKeepAliveMs"};
  for (const std::string_view prefix : prefixes) {
    if (equals_ignoring_case(name.substr(0, prefix.size()), prefix)) return true;
  }
  for (const std::string_view known : names) {
    if (equals_ignoring_case(name, known)) return true;
  }
  return false;
}

}  // namespace caravan
