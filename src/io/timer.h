#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/clock.h"
#include "base/task.h"

namespace caravan {

// Calls a function later, on the current loop. Destroying the timer cancels the call.
class Timer {
 public:
  Timer() = default;
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  // Replaces any call that is pending.
  void start(Clock::duration delay, std::function<void()> function);
  void cancel();
  bool pending() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

Task<> sleep(Clock::duration delay);

// Waits until `signal` wakes (true) or `limit` passes (false).
Task<bool> wait_for(Signal& signal, Clock::duration limit);

// Waits until `task` ends (true; its outcome is not taken) or `limit` passes (false).
template <class T>
Task<bool> ends_within(Task<T>& task, Clock::duration limit) {
  if (!task.pending()) co_return true;
  Signal ended;
  const auto watch = [&]() -> Task<> {
    auto awaiter = task.operator co_await();
    struct Ended : std::suspend_always {
      void await_suspend(std::coroutine_handle<> handle) { inner->await_suspend(handle); }
      decltype(awaiter)* inner;
    };
    co_await Ended{{}, &awaiter};
    ended.wake_all();
  };
  const Task<> watcher = watch();
  co_await wait_for(ended, limit);
  co_return !task.pending();
}

// The outcome of `task`, unless `limit` passes first: then cancels it and throws `late`.
template <class T>
Task<T> with_deadline(Task<T> task, Clock::duration limit, Error late) {
  if (co_await ends_within(task, limit)) co_return task.get();
  task = {};
  throw late;
}

}  // namespace caravan
