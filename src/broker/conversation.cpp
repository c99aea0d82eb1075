#include "broker/conversation.h"

#include "base/log.h"

namespace caravan::broker {
namespace {

constexpr Duration time_to_connect = 30s;
constexpr Duration time_to_leave = 5s;
// Deliveries pause at the first, and reading at the second on top of a message.
constexpr size_t unsent_deliveries = size_t{512} << 10;
constexpr size_t unsent_answers = size_t{8} << 20;

}  // namespace

Task<> Conversation::run() {
  // Reading uses the derived object, so it must not outlast a cancelled run.
  struct Stopper {
    ~Stopper() { self.reading_ = {}; }
    Conversation& self;
  } stopper{*this};
  deadline_.start(time_to_connect, [this] { drop("it did not connect in time"); });
  greet();
  reading_ = read();
  while (!ended_) co_await ending_.wait();
  reading_ = {};
  let_go();  // What the client holds goes to others now, however slowly it leaves.
  co_await replies_.flush();
  leave();
  if (failure_ && failure_->code() != Code::unknown_outcome)
    write_error(connection_.output(), *failure_);
  co_await connection_.finish(time_to_leave);
}

Task<> Conversation::read() {
  try {
    do {
      heartbeat_.heard();
      co_await take_input();
      const size_t most_unsent = unsent_answers + largest_delivery_;
      if (connection_.unsent() > most_unsent) co_await connection_.drain(most_unsent);
      heartbeat_.listen();
    } while (!ended_ && co_await connection_.receive());
  } catch (const Error& cause) {
    refuse(cause);
  }
  end();
}

void Conversation::end() {
  ended_ = true;
  ending_.wake_all();
}

void Conversation::refuse(const Error& cause) {
  if (!failure_) log::warn(protocol_, "closing {}: {}", connection_.peer().str(), cause.message());
  failure_ = cause;
  end();
}

void Conversation::drop(std::string_view reason) {
  log::warn(protocol_, "closing {}: {}", connection_.peer().str(), reason);
  connection_.close();
  end();
}

void Conversation::evict(std::string_view reason) {
  drop(reason);
  reading_ = {};
  leave();
}

bool Conversation::is_ready() {
  if (ended_ || !connection_.is_open()) return false;
  if (connection_.unsent() < unsent_deliveries) return true;
  if (!resuming_.pending()) resuming_ = resume_when_drained();
  return false;
}

Task<> Conversation::resume_when_drained() {
  Task<> draining = connection_.drain(unsent_deliveries / 2);
  while (!co_await ends_within(draining, broker_.options().stall_limit)) {
    if (!broker_.has_room() && has_passing_subscription())
      drop("it has stopped reading its topics, and the broker is full");
  }
  largest_delivery_ = 0;
  resume_deliveries();
}

Task<> Conversation::room() {
  Task<> waiting = broker_.room();
  while (!co_await ends_within(waiting, 1s)) {
    if (!connection_.is_open()) throw Error(Code::stopped, "it left while the broker was full");
  }
}

}  // namespace caravan::broker
