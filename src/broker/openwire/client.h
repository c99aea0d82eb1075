#pragma once

#include <functional>
#include <map>
#include <vector>

#include "broker/openwire/codec.h"
#include "io/connection.h"

namespace caravan::broker::openwire {

struct ClientOptions {
  struct Host {
    Address address;
    bool uses_tls = false;
  };

  std::vector<Host> hosts;  // Tried in this order.
  std::string user;
  std::string password;
  std::string client_id;
  std::string trusted_file;
};

// A logged-in connection with one session and one producer, to whichever host answers. When it
// breaks it is made again, as ActiveMQ's failover transport does it.
class Client {
 public:
  struct Events {
    // The broker knows nothing of earlier consumers and temporary destinations.
    std::function<void()> connected;
    std::function<void()> disconnected;
    std::function<void(Dispatch&)> dispatched;
  };
  // What becomes of a request if the connection breaks.
  enum class Loss : uint8_t { repeat, fail };

  Client(ClientOptions options, Events events);

  // Tries each host once, and goes on trying in the background. Throws only Code::denied.
  Task<> start();
  // Waits a few seconds for the broker to confirm all that it was told.
  Task<> stop();
  bool is_idle() const { return requests_.empty(); }

  // The connection's own id, or one of its session.
  Id id(Type type, int64_t value = 1) const { return {type, id_, 1, value}; }

  // Dropped while there is no connection.
  void tell(auto&& command) {
    if (is_online_) write_frame(connection_->output(), command);
  }
  // Throws the broker's refusal, or with Loss::fail Code::unknown_outcome.
  Task<> ask(auto&& command, Loss loss) {
    std::string frame;
    last_request_ = last_request_ % INT32_MAX + 1;
    write_frame(frame, command, last_request_);
    return submit(std::move(frame), loss);
  }

 private:
  struct Request {
    std::string frame;  // Empty unless it is to be repeated.
    Promise<> answered;
  };

  Task<> submit(std::string frame, Loss loss);
  Task<> stay_connected();
  Task<> converse(const ClientOptions::Host& host);
  Task<> log_in();
  Task<> read();
  void handle(std::string_view frame);
  void go_offline();

  const ClientOptions options_;
  const Events events_;
  const std::string id_;
  std::shared_ptr<TlsContext> tls_;
  std::unique_ptr<Connection> connection_;
  std::optional<Duration> longest_silence_;  // Known once the broker has made its offer.
  Signal agreed_;
  bool is_online_ = false;
  bool was_online_ = false;
  int32_t last_request_ = 0;
  std::map<int32_t, Request> requests_;
  Promise<> first_round_;
  Task<> running_;
};

}  // namespace caravan::broker::openwire
