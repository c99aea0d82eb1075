#pragma once

#include <algorithm>

#include "clients/cql/result.h"

namespace caravan::cql {

// The protocol bounds a page only in rows. This picks a count that makes about a megabyte.
class PageSize {
 public:
  int rows(size_t most) const { return static_cast<int>(std::min(fitting_, most)); }
  void learn(const Result& page) {
    if (page.size() > 0) fitting_ = std::max<size_t>(wanted_bytes * page.size() / page.bytes(), 1);
  }

 private:
  static constexpr size_t wanted_bytes = size_t{1} << 20;
  size_t fitting_ = 16;
};

}  // namespace caravan::cql
