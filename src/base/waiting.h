#pragma once

#include <coroutine>
#include <functional>

// Waking never runs the woken code on the spot. It joins the thread's ready queue, which the event
// loop runs in order. So whoever wakes others is not re-entered, and wake-ups keep their order.
// Everything here belongs to one thread.
namespace caravan {

// A place in one queue. Destroying it leaves the queue.
class Waiter {
 public:
  Waiter() = default;
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() { leave(); }

  void will_call(void (*function)(void*), void* argument) {
    function_ = function;
    argument_ = argument;
  }
  void will_resume(std::coroutine_handle<> handle) {
    will_call([](void* frame) { std::coroutine_handle<>::from_address(frame).resume(); },
              handle.address());
  }
  // Moves to the back of the ready queue.
  void wake();
  bool queued() const { return next_ != this; }
  void leave() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

 private:
  friend class WaitQueue;
  friend void run_ready();

  Waiter* previous_ = this;
  Waiter* next_ = this;
  void (*function_)(void*) = nullptr;
  void* argument_ = nullptr;
};

class WaitQueue {
 public:
  bool empty() const { return !ends_.queued(); }
  Waiter& front() const { return *ends_.next_; }
  void push(Waiter& waiter) {
    waiter.leave();
    waiter.previous_ = ends_.previous_;
    waiter.next_ = &ends_;
    ends_.previous_->next_ = &waiter;
    ends_.previous_ = &waiter;
  }

 private:
  Waiter ends_;
};

// Runs this thread's ready queue until it is empty.
void run_ready();
bool any_ready();

// `co_await yield()` continues after all that is ready now. It does not let in I/O or timers.
inline auto yield() {
  struct Awaiter : std::suspend_always {
    void await_suspend(std::coroutine_handle<> handle) {
      waiter.will_resume(handle);
      waiter.wake();
    }
    Waiter waiter;
  };
  return Awaiter{};
}

// A condition to wait on: `while (full()) co_await signal.wait();`
class Signal {
 public:
  auto wait() {
    struct Awaiter : std::suspend_always {
      void await_suspend(std::coroutine_handle<> handle) {
        waiter.will_resume(handle);
        queue->push(waiter);
      }
      WaitQueue* queue;
      Waiter waiter;
    };
    return Awaiter{{}, &waiting_, {}};
  }
  void wake_one() {
    if (!waiting_.empty()) waiting_.front().wake();
  }
  void wake_all() {
    while (!waiting_.empty()) waiting_.front().wake();
  }
  bool has_waiters() const { return !waiting_.empty(); }

 private:
  WaitQueue waiting_;
};

// Runs a function once, after all that is ready now, however often it is asked for until then.
// This is how a writer sends everything that has accumulated in one write.
class Deferred {
 public:
  explicit Deferred(std::function<void()> function) : function_(std::move(function)) {
    waiter_.will_call([](void* self) { static_cast<Deferred*>(self)->function_(); }, this);
  }
  void schedule() {
    if (!waiter_.queued()) waiter_.wake();
  }
  void cancel() { waiter_.leave(); }

 private:
  std::function<void()> function_;
  Waiter waiter_;
};

}  // namespace caravan
