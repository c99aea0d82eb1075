#include "base/task.h"

#include "base/log.h"

namespace caravan {
namespace {

void log_failure() { log::error("caravan", "{}", Error::current().describe()); }

}  // namespace

// A coroutine that frees itself when it ends.
struct Tasks::Watcher {
  struct promise_type {
    Watcher get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
  std::coroutine_handle<> handle;
};

Tasks::Watcher Tasks::watch(Task<> task, Running::iterator place) {
  try {
    co_await task;
  } catch (...) {
    log_failure();
  }
  running_.erase(place);
  finished_.wake_all();
}

void Tasks::add(Task<> task) {
  if (task.pending()) {
    const auto place = running_.emplace(running_.end());
    *place = watch(std::move(task), place).handle;
    return;
  }
  try {
    task.get();
  } catch (...) {
    log_failure();
  }
}

Task<> Tasks::join(size_t count) {
  while (running_.size() > count) co_await finished_.wait();
}

void Tasks::cancel() {
  while (!running_.empty()) {
    const std::coroutine_handle<> last = running_.back();
    running_.pop_back();
    last.destroy();
  }
  finished_.wake_all();
}

}  // namespace caravan
