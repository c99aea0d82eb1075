#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "caravan/outcome.h"

namespace caravan {

// One share in a source's acknowledgement. When every share is settled, the source learns the
// worst of their outcomes. A share destroyed unsettled means retry. Belongs to one loop.
class Ack {
 public:
  // `error` is null unless a share gave one.
  using Callback = std::function<void(Outcome outcome, const Error* error)>;

  // Acknowledges nothing.
  Ack() = default;
  // The callback runs within the call that settles the last share, and must not throw.
  explicit Ack(Callback callback) : state_(new State{std::move(callback)}) {}
  Ack(Ack&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  Ack& operator=(Ack other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~Ack() { settle(Outcome::retry); }

  Ack share() const {
    Ack copy;
    copy.state_ = state_;
    if (state_ != nullptr) ++state_->shares;
    return copy;
  }

  void done() { settle(Outcome::done); }
  void settle(Outcome outcome, const Error* error = nullptr) {
    if (state_ != nullptr) release(outcome, error);
  }
  // Makes the outcome at least this bad, and keeps the share.
  void worsen(Outcome outcome, const Error* error = nullptr) const {
    share().settle(outcome, error);
  }

  explicit operator bool() const { return state_ != nullptr; }
  bool same_source(const Ack& other) const { return state_ == other.state_; }

  // Counts the exchanges that run for this source. While one does, the source could not be
  // acknowledged anyway, so holding a share costs it nothing.
  void add_running(int change) const {
    if (state_ != nullptr) state_->running += change;
  }
  bool running() const { return state_ != nullptr && state_->running > 0; }

 private:
  struct State {
    Callback callback;
    uint32_t shares = 1;
    Outcome worst = Outcome::done;
    int running = 0;
    std::unique_ptr<Error> error;
  };

  void release(Outcome outcome, const Error* error);

  State* state_ = nullptr;
};

}  // namespace caravan
