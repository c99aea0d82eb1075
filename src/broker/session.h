#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "broker/broker.h"
#include "broker/consumer.h"
#include "broker/message.h"
#include "flow/turns.h"

namespace caravan::broker {

struct User;
struct Work;

// One client of the broker: a connection, or a route. Refusals are thrown as Code::denied (rights),
// bad_message (the request is wrong) or unavailable (the disk is full or has failed).
class Session {
 public:
  // Without a user it has every right.
  explicit Session(Broker& broker, const User* user = nullptr);
  Session(const Session&) = delete;
  ~Session();

  // Needed for durable subscriptions. Throws if another session has it.
  void set_client_id(std::string id);
  const std::string& client_id() const { return client_id_; }

  // Waits for room, and finishes once the message is safe. Sends keep their order.
  Task<> send(Message message);
  // The same without waiting, for callers that have awaited Broker::room(). The message is safe
  // once the mark is synced.
  Mark post(Message message);

  void check_may_write(const Destination& destination) const;

  std::unique_ptr<Consumer> subscribe(ConsumerOptions options);
  // Deletes a durable subscription that has no consumer.
  void unsubscribe(const std::string& durable_name);

  // A destination that only this session consumes from, and that ends with it. An empty name is
  // replaced by a unique one.
  Destination create_temporary(Destination destination = {Destination::Kind::temporary_queue});
  // Deletes a temporary destination of this session, or a queue, unless it has a consumer.
  void remove(const Destination& destination);
  // Reports every session's temporary destinations: those that exist, at once, and then each
  // change.
  void watch_temporaries(std::function<void(const Destination&, bool added)> watcher);

 private:
  friend class Transaction;

  // Checks a message, and fills in what the broker adds.
  void admit(Message& message);
  void check_subscription(const std::string& durable_name) const;

  Broker& broker_;
  Core& core_;
  const User* const user_;
  const uint64_t id_;
  std::string client_id_;
  size_t uncommitted_bytes_ = 0;
  Turns sends_;
};

// Sends and acknowledgements that happen together or not at all, also across a crash. It is empty
// again after commit, prepare or rollback. Destroying it rolls it back.
class Transaction {
 public:
  explicit Transaction(Session& session);
  ~Transaction();

  void send(Message message);
  // The delivery stops counting against the prefetch, and may outlive its consumer.
  void ack(Consumer& consumer, uint64_t tag);

  // Whether it sends more than it consumes. One that only moves messages must not wait for room,
  // since it may be what would make some.
  bool needs_room() const;
  // Takes effect at once, so first await Broker::room() if it needs any. Throws, having rolled
  // back, if the store refuses. It is safe once the mark is synced.
  Mark post();
  Task<> commit();
  // Stores the work under `id` without doing it, until Broker::resolve().
  Task<> prepare(std::string id);
  // Acknowledged deliveries are unsettled again, with their old tags; call release() to have them
  // delivered anew. Those whose consumer has gone are released.
  void rollback();

 private:
  void charge(size_t bytes);
  void clear();

  Session& session_;
  std::unique_ptr<Work> work_;
};

}  // namespace caravan::broker
