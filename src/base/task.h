#pragma once

#include <coroutine>
#include <exception>
#include <list>
#include <optional>
#include <type_traits>
#include <utility>

#include "base/waiting.h"
#include "caravan/error.h"

namespace caravan {
namespace detail {

template <class T>
struct Result {
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return std::move(*value); }
  std::optional<T> value;
};

template <>
struct Result<void> {
  void return_void() {}
  void take() {}
};

}  // namespace detail

// Work that may have to wait, on one thread. It starts at once, and runs until its first wait.
// Failure is an exception, thrown where the task is awaited.
//
// The Task owns the work: destroying it cancels the work at its current wait, along with all that
// it awaits. So keep it (as a member, after what it uses), await it, or give it to Tasks. Never
// destroy a task from within itself. Reference parameters and a lambda's captures must outlive the
// task; when in doubt, pass by value.
//
// A plain function can return `{}` for a Task<> that is already done, at no cost.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::Result<T> {
    struct Finish : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().awaiting;
      }
    };

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_never initial_suspend() noexcept { return {}; }
    Finish final_suspend() noexcept { return {}; }
    void unhandled_exception() { failure = std::current_exception(); }

    std::coroutine_handle<> awaiting = std::noop_coroutine();
    std::exception_ptr failure;
  };

  Task() = default;
  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool pending() const { return handle_ && !handle_.done(); }
  // The outcome of a task that is no longer pending.
  T get() {
    if constexpr (std::is_void_v<T>) {
      if (!handle_) return;
    }
    if (handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
    return handle_.promise().take();
  }

  // One coroutine at a time may await a task.
  auto operator co_await() noexcept { return Awaiter(*this); }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  struct Awaiter {
    explicit Awaiter(Task& task) : task(task) {}
    // The waiter may be cancelled while a task that it does not own goes on.
    ~Awaiter() {
      if (task.handle_) task.handle_.promise().awaiting = std::noop_coroutine();
    }
    bool await_ready() const { return !task.pending(); }
    void await_suspend(std::coroutine_handle<> waiter) { task.handle_.promise().awaiting = waiter; }
    T await_resume() { return task.get(); }
    Task& task;
  };

  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

// Finishes a Task from a callback:
//
//   Promise<int> promise;
//   Task<int> task = promise.task();
//   requests.push_back(std::move(promise));  // Later: requests.front().set(42);
//
// Only the first outcome counts, and none does once the task is cancelled. A promise destroyed
// without one fails its task with Code::stopped.
template <class T = void>
class Promise {
 public:
  Promise() = default;
  Promise(Promise&& other) noexcept { adopt(other); }
  Promise& operator=(Promise&& other) noexcept {
    abandon();
    adopt(other);
    return *this;
  }
  ~Promise() { abandon(); }

  // Call once, before setting the outcome.
  Task<T> task() {
    Slot slot(*this);
    co_await slot;
    if (slot.failure) std::rethrow_exception(slot.failure);
    co_return slot.result.take();
  }

  // Whether a task still waits for the outcome.
  bool wanted() const { return slot_ != nullptr; }

  template <class... Value>
  void set(Value&&... value) {
    if (!wanted()) return;
    if constexpr (!std::is_void_v<T>) slot_->result.value.emplace(std::forward<Value>(value)...);
    finish();
  }
  void fail(const std::exception_ptr& failure) {
    if (!wanted()) return;
    slot_->failure = failure;
    finish();
  }
  void fail(const Error& error) {
    if (wanted()) fail(std::make_exception_ptr(error));
  }

 private:
  struct Slot : std::suspend_always {
    explicit Slot(Promise& owner) : promise(&owner) { owner.slot_ = this; }
    ~Slot() {
      if (promise != nullptr) promise->slot_ = nullptr;
    }
    void await_suspend(std::coroutine_handle<> handle) { waiter.will_resume(handle); }

    Promise* promise;
    Waiter waiter;
    detail::Result<T> result;
    std::exception_ptr failure;
  };

  void adopt(Promise& other) {
    slot_ = std::exchange(other.slot_, nullptr);
    if (slot_ != nullptr) slot_->promise = this;
  }
  void finish() {
    slot_->promise = nullptr;
    std::exchange(slot_, nullptr)->waiter.wake();
  }
  void abandon() {
    if (wanted()) fail(Error(Code::stopped, "stopped before the work finished"));
  }

  Slot* slot_ = nullptr;
};

// Owns tasks that nobody awaits singly, and cancels those still running when it is destroyed.
// They should handle their own failures; one that escapes is logged.
class Tasks {
 public:
  Tasks() = default;
  Tasks(const Tasks&) = delete;
  Tasks& operator=(const Tasks&) = delete;
  ~Tasks() { cancel(); }

  void add(Task<> task);
  size_t size() const { return running_.size(); }
  // Waits until at most `count` are running.
  Task<> join(size_t count = 0);
  void cancel();

 private:
  struct Watcher;
  using Running = std::list<std::coroutine_handle<>>;
  Watcher watch(Task<> task, Running::iterator place);

  Running running_;
  Signal finished_;
};

}  // namespace caravan
