#include "io/loop.h"

#include <unistd.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <mutex>

#include "io/timer.h"

namespace caravan {
namespace {

namespace asio = boost::asio;

thread_local Loop* current_loop = nullptr;

// Lets another thread finish a promise, for as long as the waiting side still exists. Only the
// waiting side's thread touches the promise.
class Return : public std::enable_shared_from_this<Return> {
 public:
  Task<> wait() {
    struct Leave {
      ~Leave() {
        const std::lock_guard lock(self.mutex_);
        self.home_ = nullptr;
      }
      Return& self;
    } leave{*this};
    co_await promise_.task();
  }

  // Calls `work` unless the waiting side has gone, and keeps it from going meanwhile.
  void run(const std::function<void()>& work) {
    const std::lock_guard lock(mutex_);
    if (home_ == nullptr) return;
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    home_->post([self = shared_from_this(), failure] {
      if (failure) self->promise_.fail(failure);
      self->promise_.set();
    });
  }

 private:
  std::mutex mutex_;
  Loop* home_ = &Loop::current();
  Promise<> promise_;
};

Task<> run_and_return(std::function<Task<>()> start, std::shared_ptr<Return> back) {
  // Reports cancellation too, so that the waiting side is never left hanging.
  struct Report {
    ~Report() {
      back.run([&] {
        if (failure) std::rethrow_exception(failure);
        if (!ended) throw Error(Code::stopped, "stopped before the work finished");
      });
    }
    Return& back;
    std::exception_ptr failure;
    bool ended = false;
  } report{*back};
  try {
    co_await start();
    report.ended = true;
  } catch (...) {
    report.failure = std::current_exception();
  }
}

}  // namespace

Loop::Loop() : context_(std::make_unique<asio::io_context>(1)) {}

Loop::~Loop() = default;

Loop& Loop::current() {
  if (current_loop == nullptr) throw Error(Code::stopped, "this thread has no event loop");
  return *current_loop;
}

std::shared_ptr<void> Loop::enter() {
  Loop* outer = std::exchange(current_loop, this);
  return {this, [outer](Loop* self) {
            self->cancel_spawned();
            current_loop = outer;
          }};
}

void Loop::run_until(const std::function<bool()>& done) {
  context_->restart();
  const auto keep_running = asio::make_work_guard(*context_);
  for (run_ready(); !done(); run_ready()) {
    context_->run_one();
    // Taking in every event first lets the woken code batch its writes.
    context_->poll();
  }
}

void Loop::post(std::function<void()> function) { asio::post(*context_, std::move(function)); }

Task<> breathe() {
  const auto promise = std::make_shared<Promise<>>();
  Loop::current().post([promise] { promise->set(); });
  return promise->task();
}

Task<> run_on(Loop& other, std::function<Task<>()> start) {
  if (&other == &Loop::current()) co_return co_await start();
  const auto back = std::make_shared<Return>();
  other.post(
      [&other, start = std::move(start), back] { other.spawn(run_and_return(start, back)); });
  co_await back->wait();
}

Task<> offload(std::function<void()> work) {
  // Never destroyed: exit must not wait for a disk that hangs.
  static auto* const pool = new asio::thread_pool(4);
  const auto back = std::make_shared<Return>();
  asio::post(*pool, [back, &work] { back->run(work); });
  co_await back->wait();
}

Task<int> stop_signal() {
  // As a parameter the set lasts as long as the Task, so a repeated signal does not kill.
  const auto wait = [](std::unique_ptr<asio::signal_set> signals) -> Task<int> {
    const auto promise = std::make_shared<Promise<int>>();
    signals->async_wait([promise](boost::system::error_code failure, int number) {
      if (!failure) promise->set(number);
    });
    co_return co_await promise->task();
  };
  return wait(std::make_unique<asio::signal_set>(Loop::current().context(), SIGINT, SIGTERM));
}

Task<> readable(int descriptor) {
  // Asio makes a descriptor non-blocking, which other processes that share it would notice. An
  // epoll descriptor of our own is readable exactly when the one it watches is.
  asio::posix::stream_descriptor watcher(Loop::current().context(), epoll_create1(EPOLL_CLOEXEC));
  epoll_event interest{EPOLLIN, {}};
  // Regular files cannot be watched, and are always readable.
  if (epoll_ctl(watcher.native_handle(), EPOLL_CTL_ADD, descriptor, &interest) != 0) {
    co_return co_await breathe();
  }
  const auto promise = std::make_shared<Promise<>>();
  watcher.async_wait(asio::posix::descriptor_base::wait_read,
                     [promise](boost::system::error_code) { promise->set(); });
  co_await promise->task();
}

struct Timer::State {
  asio::steady_timer timer{Loop::current().context()};
  std::function<void()> function;
  uint64_t round = 0;  // Tells a wait that had already expired that it was replaced.
};

void Timer::start(Clock::duration delay, std::function<void()> function) {
  if (!state_) state_ = std::make_shared<State>();
  state_->function = std::move(function);
  state_->timer.expires_after(delay);
  state_->timer.async_wait([state = state_, round = ++state_->round](boost::system::error_code) {
    if (state->round == round) std::exchange(state->function, nullptr)();
  });
}

void Timer::cancel() {
  if (!pending()) return;
  ++state_->round;
  state_->function = nullptr;
  state_->timer.cancel();
}

bool Timer::pending() const { return state_ && state_->function; }

Task<> sleep(Clock::duration delay) {
  Signal never;
  co_await wait_for(never, delay);
}

Task<bool> wait_for(Signal& signal, Clock::duration limit) {
  auto awaiter = signal.wait();
  bool woken = true;
  Timer timer;
  timer.start(limit, [&] {
    woken = false;
    awaiter.waiter.wake();
  });
  co_await awaiter;
  co_return woken;
}

}  // namespace caravan
