#pragma once

#include <algorithm>

#include "base/clock.h"
#include "base/random.h"

namespace caravan {

// Delays between attempts: doubling up to a cap, less up to a fifth so that clients spread out.
class Backoff {
 public:
  explicit Backoff(Duration first = 50ms, Duration longest = 5s)
      : first_(first), longest_(longest), next_(first) {}

  Duration next() {
    const Duration delay = next_;
    next_ = std::min(2 * next_, longest_);
    ++attempts_;
    return delay - Duration(random_number() % (delay.count() / 5 + 1));
  }
  void reset() { *this = Backoff(first_, longest_); }
  int attempts() const { return attempts_; }

 private:
  Duration first_;
  Duration longest_;
  Duration next_;
  int attempts_ = 0;
};

}  // namespace caravan
