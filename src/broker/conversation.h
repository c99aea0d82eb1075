#pragma once

#include <optional>

#include "broker/front_end.h"
#include "broker/heartbeat.h"
#include "broker/replies.h"

namespace caravan::broker {

// What the life of a client's connection is like in every protocol: its deadlines, its share of
// memory, and its end.
class Conversation {
 public:
  Task<> run();

 protected:
  static constexpr size_t most_before_login = size_t{64} << 10;
  static constexpr size_t most_open = 10'000;  // Subscriptions, and transactions.

  Conversation(std::string_view protocol, Connection& connection, Broker& broker)
      : connection_(connection), broker_(broker), protocol_(protocol) {}
  ~Conversation() = default;

  virtual void greet() {}
  // Handles and consumes the whole frames of the input. Throwing refuses the client.
  virtual Task<> take_input() = 0;
  // Ends transactions and subscriptions, and later the session.
  virtual void let_go() = 0;
  virtual void leave() = 0;
  virtual void write_error(std::string& out, const Error& cause) const = 0;
  // Whether messages are kept for it only because it is connected.
  virtual bool has_passing_subscription() const = 0;
  virtual void resume_deliveries() = 0;
  // The store has failed to sync what an earlier frame asked for.
  virtual void refuse_late(const Error& cause) { refuse(cause); }

  bool has_ended() const { return ended_; }
  void end();
  // Tells the client why, and closes.
  void refuse(const Error& cause);
  void drop(std::string_view reason);
  // The same, and what the client held is free on return. For other conversations to call.
  void evict(std::string_view reason);

  // Whether a message may be delivered. If not, resume_deliveries() will be called.
  bool is_ready();
  void note_delivery(size_t bytes) { largest_delivery_ = std::max(largest_delivery_, bytes); }
  // Waits until the broker has room. Throws if the client leaves meanwhile.
  Task<> room();

  Connection& connection_;
  Broker& broker_;
  Replies replies_{broker_, connection_, [this](const Error& cause) { refuse_late(cause); }};
  Heartbeat heartbeat_;
  Timer deadline_;  // Runs from the start, until the protocol cancels it.

 private:
  Task<> read();
  Task<> resume_when_drained();

  const std::string_view protocol_;
  bool ended_ = false;
  std::optional<Error> failure_;
  Signal ending_;
  size_t largest_delivery_ = 0;
  Task<> resuming_;
  Task<> reading_;
};

}  // namespace caravan::broker
