#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "broker/core/backlog.h"

namespace caravan::broker {

// Which queues, subscriptions and subscribers exist, and which of them a name means.
class Directory {
 public:
  using Watcher = std::function<void(const Destination&, bool added)>;

  explicit Directory(Core& core) : core_(core) {}

  Backlog& add(Shelf& shelf, Definition definition);
  Backlog* find(uint64_t id) const;
  const std::unordered_map<uint64_t, std::unique_ptr<Backlog>>& all() const { return backlogs_; }

  Backlog* find_queue(const Destination& queue) const;
  // Makes sure that a message can be sent there: creates a queue, and checks a temporary one.
  void open(const Destination& destination, bool beyond_limit = false);
  // Appends the backlogs that get a message from session `sender`.
  void route(const Message& message, uint64_t sender, std::vector<Backlog*>& into) const;

  void join(Subscriber& subscriber, const std::string& client_id);
  void leave(Subscriber& subscriber, std::span<Backlog* const> backlogs);
  Subscriber* find_subscriber(uint64_t id) const;
  Backlog* find_durable(const std::string& client_id, const std::string& name) const;
  void unsubscribe(const std::string& client_id, const std::string& name);

  void create_temporary(const Destination& destination, uint64_t session);
  void remove(const Destination& destination, uint64_t session);
  void watch_temporaries(uint64_t session, Watcher watcher);
  void end_session(uint64_t session);

 private:
  Backlog& create(Definition definition, bool durable);
  void erase(Backlog& backlog);
  std::vector<Backlog*>* audience_for(const Definition& definition);
  void join_queues(Subscriber& subscriber, const Destination& pattern);
  Backlog& durable_subscription(Definition definition);
  void check_owner(const Destination& temporary, uint64_t session) const;
  void erase_temporary(const Destination& temporary, uint64_t session);

  Core& core_;
  std::unordered_map<uint64_t, std::unique_ptr<Backlog>> backlogs_;
  std::unordered_map<std::string, Backlog*> queues_;
  std::unordered_map<std::string, Backlog*> temporary_queues_;
  std::map<std::pair<std::string, std::string>, Backlog*> durable_;
  // Those that may want a topic's messages: by its exact name, and those with patterns.
  std::unordered_map<std::string, std::vector<Backlog*>> audiences_;
  std::vector<Backlog*> pattern_audience_;

  std::unordered_map<uint64_t, Subscriber*> subscribers_;
  std::vector<std::pair<Destination, Subscriber*>> queue_patterns_;

  // Temporary destinations, as Destination::str() spells them.
  std::unordered_map<std::string, uint64_t> owners_;
  std::map<uint64_t, std::set<std::string>> owned_;
  std::map<uint64_t, Watcher> watchers_;
};

}  // namespace caravan::broker
