#pragma once

#include <map>

#include "broker/openwire/subscription.h"

namespace caravan::broker::openwire {

// A consumer's or producer's session and number within its connection.
using Key = std::pair<int64_t, int64_t>;
inline Key key_of(const Id& id) { return {id.session, id.value}; }
using Subscriptions = std::map<Key, Subscription>;

// The local and XA transactions of one connection. After a rollback the messages stay with their
// consumers, since the client replays them itself.
class Transactions {
 public:
  Transactions(Broker& broker, Session& session, Subscriptions& subscriptions)
      : broker_(broker), session_(session), subscriptions_(subscriptions) {}

  void send(TransactionId id, Message message) { find(id).work.send(std::move(message)); }
  void acknowledge(const MessageAck& ack, Subscription* subscription);
  // A part of it failed, so it can only be rolled back.
  void doom(TransactionId id, const Error& cause);

  bool needs_room(const TransactionInfo& info) const;
  // Fills in the response, which may be sent once the mark is synced.
  Mark perform(const TransactionInfo& info, Response& response);

 private:
  struct Open {
    explicit Open(Session& session) : work(session) {}

    Transaction work;
    std::map<Key, Subscription::Holdings> acknowledged;
    std::optional<Error> doom;
    bool is_prepared = false;
  };

  Open& find(TransactionId id);
  Mark conclude(TransactionId id, bool prepares);
  void resolve(TransactionId id, bool commits);
  void roll_back(TransactionId id);
  void forget(TransactionId id) { open_.erase(std::string(id.encoded)); }
  std::string_view list_prepared();

  Broker& broker_;
  Session& session_;
  Subscriptions& subscriptions_;
  std::map<std::string, Open, std::less<>> open_;
  std::string listing_;
};

}  // namespace caravan::broker::openwire
