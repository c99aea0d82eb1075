#pragma once

#include "clients/hazelcast/client.h"

// The operations on a cluster's structures that Caravan uses. Items are serialized data. An object
// and the arguments of a call must outlive the task that it returns.
namespace caravan::hazelcast {

struct Queue {
  // All or none. False if there is no room for all.
  Task<bool> add_all(std::span<const std::string> items) const;
  Task<bool> offer(const std::string& item, Duration wait) const;
  Task<std::optional<Bytes>> poll(Duration wait) const;
  Task<std::optional<Bytes>> peek() const;
  Task<std::vector<Bytes>> drain(int32_t most) const;
  Task<bool> remove(const std::string& item) const;
  Task<bool> remove_all(std::span<const std::string> items) const;
  Task<bool> retain_all(std::span<const std::string> items) const;
  Task<int32_t> remaining_capacity() const;
  // `changed` is told of each item that is added or removed, which it is given only `with_items`.
  Task<std::unique_ptr<Client::Subscription>> listen(
      bool with_items, std::function<void(bool added, Bytes item)> changed) const;
  // Makes it known by name, so that all_queues() lists it.
  Task<> create() const;
  Task<> destroy() const;

  Client& client;
  std::string name;
};

Task<std::vector<std::string>> all_queues(Client& client);

struct Topic {
  Task<> publish(std::span<const std::string> items) const;
  Task<std::unique_ptr<Client::Subscription>> listen(
      std::function<void(Bytes item)> published) const;

  Client& client;
  std::string name;
};

// A topic that keeps its latest items, numbered, in a ringbuffer.
struct ReliableTopic {
  static constexpr int32_t most_items = 1000;  // In one call.

  struct Page {
    std::vector<Bytes> envelopes;
    int64_t next = 0;  // The items are those just before this, which may be later than asked for.
  };

  ReliableTopic(Client& client, const std::string& topic)
      : client(client), name("_hz_rb_" + topic) {}

  // False if the items would overwrite ones whose time to live has not passed.
  Task<bool> publish(std::span<const std::string> items) const;
  // The number that the next item will get.
  Task<int64_t> end() const;
  // Waits for at least one item.
  Task<Page> read(int64_t first) const;

  Client& client;
  std::string name;
};

// Names that last only while they are renewed, as entries of a map.
struct Leases {
  Task<> renew(std::string key, Duration life) const;
  Task<bool> is_held(std::string key) const;

  Client& client;
  std::string name;
};

// It lives on one connection, and the member rolls it back if that is lost. If the member itself
// is lost, the others never do, and its items stay hidden. One call at a time.
class Transaction {
 public:
  // On the member that owns the queue `name`.
  static Task<Transaction> begin(Client& client, std::string name);

  // Neither waits: a wait that its client abandons could reserve an item after the rollback.
  Task<std::optional<Bytes>> poll(const std::string& queue) const;
  Task<bool> offer(const std::string& queue, const std::string& item) const;
  Task<> commit() const;
  Task<> rollback() const;
  bool is_open() const { return member_->is_open(); }
  const Uuid& member() const { return member_->id(); }

 private:
  Request request(uint32_t type) const;

  std::shared_ptr<Member> member_;
  Uuid id_{};
};

}  // namespace caravan::hazelcast
