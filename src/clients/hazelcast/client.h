#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "clients/hazelcast/member.h"
#include "flow/turns.h"

namespace caravan::hazelcast {

struct ClientOptions {
  std::vector<Address> members{{"127.0.0.1", 5701}};
  std::string cluster = "dev";
  std::function<Task<>()> pace;  // See Member::Hooks.
};

// A client of one cluster, on one loop. It connects when first used, and again after any loss.
class Client {
 public:
  // Events, for as long as this exists, across reconnects. Events during a loss are missed.
  class Subscription {
   public:
    virtual ~Subscription() = default;
  };

  explicit Client(ClientOptions options);
  ~Client();

  // The member that owns the partition of `name` if it is reachable, or else any other. Throws as
  // Member::open does.
  Task<std::shared_ptr<Member>> member_for(std::string_view name);
  // A request about the queue, topic or ringbuffer `name`. What the member says it did not do is
  // sent again, for a while.
  Task<Message> call(std::string_view name, const Request& request);
  // One that concerns no partition.
  Task<Message> call(const Request& request);

  // Returns once the first registration has succeeded. `removal` is the request type that ends it.
  Task<std::unique_ptr<Subscription>> subscribe(std::string name, Request request, uint32_t removal,
                                                Member::Listener listener);

  size_t member_count() const { return view_.size(); }
  // After a connection is lost: waits until its member has left the cluster, or is reached again.
  Task<bool> has_left(Uuid member);

  void close();

 private:
  class Registration;

  Task<> connect();
  Task<> connect_to(Uuid member, Address address);
  Task<Message> call(const std::string_view* name, const Request& request);

  void take_view(Message& event);
  void lose(const std::string& reason);
  Member::Hooks hooks();

  ClientOptions options_;
  Uuid id_{};
  std::shared_ptr<Member> first_;  // Null while disconnected. It reports the cluster's changes.
  std::map<Uuid, std::shared_ptr<Member>> members_;  // Null while connecting, or if unreachable.
  std::vector<std::shared_ptr<Member>> lost_;
  std::vector<Address> known_;
  std::vector<Uuid> owners_;  // By partition.
  std::set<Uuid> view_;
  Turns connecting_;
  uint64_t attempts_ = 0;
  std::optional<Error> refusal_;  // Of the last attempt.
  Signal disconnected_;
  Tasks tasks_;
};

}  // namespace caravan::hazelcast
