#pragma once

#include <cstddef>

#include "base/waiting.h"

namespace caravan {

// Counts its own lifetime, so that cancellation leaves the count right. `ended` is woken at zero.
class Counted {
 public:
  explicit Counted(size_t& count, Signal* ended = nullptr) : count_(++count), ended_(ended) {}
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() {
    if (--count_ == 0 && ended_ != nullptr) ended_->wake_all();
  }

 private:
  size_t& count_;
  Signal* ended_;
};

}  // namespace caravan
