#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

namespace caravan {

// For a source with positions: which one is safe to save while messages finish in any order.
template <class Position>
class FinishedPrefix {
 public:
  // Positions are opened in source order. Returns the number to finish it by.
  uint64_t open(Position position) {
    open_.push_back({std::move(position), false});
    return first_ + open_.size() - 1;
  }

  // Returns the newest position with nothing unfinished before it, if that has moved.
  std::optional<Position> finish(uint64_t number) {
    open_[number - first_].second = true;
    std::optional<Position> reached;
    for (; !open_.empty() && open_.front().second; ++first_) {
      reached = std::move(open_.front().first);
      open_.pop_front();
    }
    return reached;
  }

  size_t size() const { return open_.size(); }

 private:
  std::deque<std::pair<Position, bool>> open_;
  uint64_t first_ = 0;
};

}  // namespace caravan
