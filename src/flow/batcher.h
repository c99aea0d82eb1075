#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "base/task.h"

namespace caravan {

struct BatchLimits {
  size_t items = 4096;
  size_t bytes = size_t{4} << 20;
  size_t in_flight = 1;  // Batches being sent at once. Order holds only with one.
};

// Sends whatever accumulated during the last write. There is no timer: an idle sink adds no delay,
// and a busy one fills its batches. Callers bound what they add, usually by awaiting their item.
template <class Item>
class Batcher {
 public:
  // Settles every item of the batch itself, and does not throw.
  using Send = std::function<Task<>(std::vector<Item>& batch)>;

  Batcher(BatchLimits limits, Send send) : limits_(limits), send_(std::move(send)) {}

  void add(Item item, size_t bytes) {
    waiting_.emplace_back(std::move(item), bytes);
    starter_.schedule();
  }

  BatchLimits& limits() { return limits_; }
  bool idle() const { return waiting_.empty() && senders_.size() == 0; }

 private:
  void start() {
    while (!waiting_.empty() && senders_.size() < limits_.in_flight) senders_.add(send_next());
  }

  Task<> send_next() {
    std::vector<Item> batch;
    for (size_t bytes = 0; !waiting_.empty() && batch.size() < limits_.items;) {
      bytes += waiting_.front().second;
      if (bytes > limits_.bytes && !batch.empty()) break;
      batch.push_back(std::move(waiting_.front().first));
      waiting_.pop_front();
    }
    co_await send_(batch);
    starter_.schedule();
  }

  BatchLimits limits_;
  Send send_;
  std::deque<std::pair<Item, size_t>> waiting_;
  Deferred starter_{[this] { start(); }};
  Tasks senders_;
};

}  // namespace caravan
