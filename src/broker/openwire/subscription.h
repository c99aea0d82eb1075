#pragma once

#include <map>
#include <memory>

#include "broker/openwire/translator.h"
#include "broker/session.h"
#include "io/timer.h"

namespace caravan::broker::openwire {

// A JMS consumer or browser, and the messages that it holds.
class Subscription {
 public:
  struct Held {
    uint64_t tag;
    size_t id_hash;
  };
  // By the broker_sequence that each was sent with, which clients repeat when they acknowledge.
  using Holdings = std::map<int64_t, Held>;

  // What the subscriptions of one connection share.
  struct Outlet {
    std::function<void(Dispatch&)> send;
    std::function<bool()> ready;
    Outbound outbound;
    // Above the numbers of every earlier connection, which a failover client may still quote.
    const int64_t first_sequence = epoch_milliseconds() << 20;
    int64_t last_sequence = first_sequence;
  };

  Subscription(Session& session, Outlet& outlet, ConsumerInfo info);

  Consumer& consumer() { return *consumer_; }
  bool ends_with_client() const { return ends_with_client_; }

  void pull(int64_t timeout);
  // Stops counting messages up to `last` against the prefetch.
  void set_aside(const MessageId& last);
  // Removes those that `ack` names, for the caller to settle. Empty if they are not here.
  Holdings take(const MessageAck& ack);
  // Undoes take().
  void put_back(Holdings& taken) { held_.merge(taken); }
  // Gives all back to the broker; as redeliveries up to `last_seen`, which is as in Remove.
  void release(int64_t last_seen);

 private:
  void deliver(const Delivery& delivery);
  void note_end();
  Holdings::iterator find(const MessageId& id);

  Outlet& outlet_;
  const std::string connection_;
  const Id id_;
  const Destination destination_;
  const bool ends_with_client_;
  const bool browses_;
  bool awaits_end_;  // The client wants to hear when there is no message.
  Holdings held_;
  int64_t set_aside_through_ = 0;
  Timer pull_timer_;
  std::unique_ptr<Consumer> consumer_;
};

}  // namespace caravan::broker::openwire
