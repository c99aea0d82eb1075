#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/clock.h"
#include "base/task.h"

namespace boost::asio {
class io_context;
}

namespace caravan {

// An event loop, run by one thread. Timers, connections and tasks belong to the loop of the thread
// that first uses them, and must be destroyed on that thread before the loop is.
class Loop {
 public:
  Loop();
  ~Loop();

  // The loop that the calling thread has entered.
  static Loop& current();

  // Makes this the calling thread's loop until the returned value is destroyed.
  [[nodiscard]] std::shared_ptr<void> enter();
  // Runs until `done` holds. The thread must have entered this loop.
  void run_until(const std::function<bool()>& done);

  // Calls `function` on the loop's thread. Safe from any thread.
  void post(std::function<void()> function);
  // Keeps a task that runs on this loop until it ends or cancel_spawned() is called.
  void spawn(Task<> task) { spawned_.add(std::move(task)); }
  void cancel_spawned() { spawned_.cancel(); }

  // For src/io alone.
  boost::asio::io_context& context() { return *context_; }

 private:
  std::unique_ptr<boost::asio::io_context> context_;
  Tasks spawned_;
};

// Runs the task that `start` returns on a new loop, on this thread. For commands and tests.
template <class Start>
auto run_task(Start start) {
  Loop loop;
  const auto entered = loop.enter();
  auto task = start();
  loop.run_until([&] { return !task.pending(); });
  return task.get();
}

// Continues after pending I/O and timers have had their turn. Long computations await this.
Task<> breathe();

// Runs `start` and its task on `other`, and finishes on the calling loop. If the caller is
// cancelled the work goes on, so `start` must own what it uses.
Task<> run_on(Loop& other, std::function<Task<>()> start);

// Runs blocking work, such as a disk sync, on a pool thread. Cancelling waits for work that has
// begun, so `work` may refer to the caller's variables.
Task<> offload(std::function<void()> work);

// Waits for SIGINT or SIGTERM, and gives its number.
Task<int> stop_signal();

// Waits until `descriptor`, a pipe or terminal, has input or has ended.
Task<> readable(int descriptor);

}  // namespace caravan
