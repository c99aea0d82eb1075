#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "clients/cql/frame.h"
#include "clients/cql/settings.h"
#include "flow/turns.h"
#include "io/timer.h"

namespace caravan::cql {

// One logged-in connection to a node, which carries many requests at once.
class Channel {
 public:
  using OnEvent = std::function<void(std::string_view body)>;
  static constexpr size_t max_in_flight = 1024;

  // Throws Code::unavailable, Code::denied, or Code::bad_config for a missing keyspace or a port
  // that cannot be CQL's. `settings` must outlive the channel.
  static Task<std::shared_ptr<Channel>> open(Address address, const Settings& settings,
                                             OnEvent on_event);

  Channel(Address address, const Settings& settings, std::unique_ptr<Connection> connection,
          OnEvent on_event);

  const Address& address() const { return address_; }
  bool is_open() const { return connection_->is_open(); }
  // "host:port: why it ended".
  Error failure() const;
  Task<> closed();
  void close(std::string reason);

  bool has_room() const { return in_flight_ < max_in_flight; }
  // Waits, in the order of the calls, until there is room or the channel is closed.
  Task<> room();
  // Throws Code::unavailable if no reply comes, in which case the node may yet run the request.
  Task<Reply> send(Opcode opcode, std::string_view body, Duration limit);
  // The same, but an ERROR is thrown too.
  Task<Reply> ask(Opcode opcode, std::string body);

 private:
  // A stream whose request timed out stays taken until its reply comes, or a late reply would be
  // given to the next request.
  struct Stream {
    enum class State : uint8_t { free, waiting, abandoned };
    State state = State::free;
    Clock::time_point deadline;
    Promise<Reply> reply;
  };

  Task<> log_in();
  Task<> authenticate(Reply challenge);
  Task<> read();
  void deliver(Reply reply);
  void check_deadlines();
  Task<> keep_alive();

  Address address_;
  const Settings& settings_;
  std::unique_ptr<Connection> connection_;
  OnEvent on_event_;
  std::string failure_;
  bool compresses_ = false;
  bool heard_ = false;  // Since the last heartbeat.

  std::vector<Stream> streams_;
  std::vector<int16_t> free_;
  size_t in_flight_ = 0;
  size_t abandoned_ = 0;
  Turns queue_;
  Signal freed_;
  Signal ended_;
  Signal suspected_;
  Timer deadlines_;
  Tasks tasks_;
};

}  // namespace caravan::cql
