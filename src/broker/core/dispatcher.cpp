#include "broker/core/dispatcher.h"

#include "broker/core/core.h"
#include "io/loop.h"

namespace caravan::broker {
namespace {

constexpr size_t deliveries_a_turn = 1024;
constexpr size_t deliveries_a_breath = 4096;

}  // namespace

void Dispatcher::add(uint64_t backlog) {
  waiting_.push_back(backlog);
  added_.wake_all();
}

void Dispatcher::note_sync() {
  for (const uint64_t id : after_sync_) {
    if (Backlog* backlog = core_.directory().find(id)) backlog->wake();
  }
  after_sync_.clear();
}

Task<> Dispatcher::run() {
  for (size_t delivered = 0;;) {
    while (waiting_.empty()) co_await added_.wait();
    Backlog* backlog = core_.directory().find(waiting_.front());
    waiting_.pop_front();
    size_t budget = deliveries_a_turn;
    if (backlog != nullptr) backlog->dispatch(budget);
    delivered += deliveries_a_turn - budget;
    if (delivered >= deliveries_a_breath) {
      delivered = 0;
      co_await breathe();
    }
  }
}

}  // namespace caravan::broker
