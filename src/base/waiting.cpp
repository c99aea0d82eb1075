#include "base/waiting.h"

namespace caravan {
namespace {

thread_local WaitQueue ready;

}  // namespace

void Waiter::wake() { ready.push(*this); }

bool any_ready() { return !ready.empty(); }

void run_ready() {
  while (!ready.empty()) {
    Waiter& next = ready.front();
    next.leave();
    next.function_(next.argument_);
  }
}

}  // namespace caravan
