#pragma once

#include <cstdint>
#include <utility>

#include "base/waiting.h"

namespace caravan {

// The state that the routes on one event loop have in common.
class Lane {
 public:
  // Work that the routes should not end without, such as a write whose ack a sink holds.
  class Busy {
   public:
    Busy() : lane_(&current()) {
      ++lane_->busy_;
      ++lane_->activity_;
    }
    Busy(Busy&& other) noexcept : lane_(std::exchange(other.lane_, nullptr)) {}
    Busy& operator=(Busy other) noexcept {
      std::swap(lane_, other.lane_);
      return *this;
    }
    ~Busy() {
      if (lane_ != nullptr) --lane_->busy_;
    }

   private:
    Lane* lane_;
  };

  static Lane& current() { return *current_; }
  void enter() { current_ = this; }

  bool busy() const { return busy_ > 0; }
  // Rises whenever work begins.
  uint64_t activity() const { return activity_; }

  // Woken when a source runs out of credit.
  Signal starved;

 private:
  static inline thread_local Lane* current_ = nullptr;
  size_t busy_ = 0;
  uint64_t activity_ = 0;
};

}  // namespace caravan
