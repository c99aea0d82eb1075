#pragma once

#include <cstdint>
#include <deque>
#include <unordered_set>

#include "base/task.h"

namespace caravan::broker {

class Core;

// Runs the backlogs that may have something to deliver, in turn, without starving the network.
class Dispatcher {
 public:
  explicit Dispatcher(Core& core) : core_(core) {}

  void add(uint64_t backlog);
  void add_after_sync(uint64_t backlog) { after_sync_.insert(backlog); }
  void note_sync();

 private:
  Task<> run();

  Core& core_;
  std::deque<uint64_t> waiting_;
  std::unordered_set<uint64_t> after_sync_;
  Signal added_;
  Task<> running_ = run();
};

}  // namespace caravan::broker
