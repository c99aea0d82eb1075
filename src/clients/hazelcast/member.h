#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "clients/hazelcast/message.h"
#include "io/connection.h"
#include "io/timer.h"

namespace caravan::hazelcast {

// An authenticated connection to one member. Requests are pipelined.
class Member {
 public:
  using Listener = std::function<void(Message& event)>;

  struct Hooks {
    std::function<void(const std::string& reason)> lost;  // Must not destroy the member.
    std::function<Task<>()> pace;                         // Optional. Awaited before reading more.
  };

  // Throws Code::unavailable, or Code::denied if the cluster has another name.
  static Task<std::shared_ptr<Member>> open(Address address, std::string cluster, Uuid client,
                                            Hooks hooks);
  Member(std::unique_ptr<Connection> connection, Hooks hooks);

  // Throws Code::unavailable if nothing was done, and Code::unknown_outcome if the connection is
  // lost before the reply. `listener` gets the events that the request subscribes to.
  Task<Message> call(const Request& request, int32_t partition = -1, Listener listener = nullptr);
  void forget_listener(int64_t correlation) { listeners_.erase(correlation); }
  // Takes no more requests, and closes once those under way are answered. Closing sooner would have
  // the member roll back a transaction while a poll is still adding to it, and hide that item.
  void retire();
  bool is_closed() const { return closed_; }

  bool is_open() const { return connection_->is_open() && !retired_; }
  const Uuid& id() const { return id_; }
  int32_t partitions() const { return partitions_; }

 private:
  Task<> read();
  void close(const std::string& reason);
  void dispatch(Message message);
  Task<> keep_alive();

  std::unique_ptr<Connection> connection_;
  Hooks hooks_;
  Uuid id_{};
  int32_t partitions_ = 0;
  int64_t last_correlation_ = 0;
  std::unordered_map<int64_t, Promise<Message>> waiting_;
  std::unordered_map<int64_t, Listener> listeners_;
  bool heard_ = false;
  bool pacing_ = false;
  bool retired_ = false;
  Timer retirement_;
  bool closed_ = false;
  Task<> reader_;
  Task<> pinger_;
};

}  // namespace caravan::hazelcast
