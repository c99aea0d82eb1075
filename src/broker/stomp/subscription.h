#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "broker/session.h"

namespace caravan::broker::stomp {

// One SUBSCRIBE, and how its messages are acknowledged.
struct Subscription {
  enum class Ack : uint8_t { automatic, cumulative, individual };

  // Before STOMP 1.2 a client names a delivery by its message id. Settled ones are forgotten now
  // and then, if `may_forget`: the abort of an open transaction would make them unsettled again.
  void remember(const std::string& message_id, uint64_t tag, bool may_forget);
  // 0 if no such delivery is unsettled.
  uint64_t tag_of(std::string_view message_id) const;
  bool is_unsettled(uint64_t tag) const { return tag != 0 && consumer->next_unsettled(tag) == tag; }
  void acknowledge(uint64_t tag, Transaction* transaction);

  uint64_t number = 0;
  std::optional<std::string> id;
  std::string destination;
  Ack ack = Ack::automatic;
  bool flows = false;
  bool ends_with_client = false;  // Its waiting messages do.
  std::unordered_multimap<std::string, uint64_t> tags;
  size_t forget_at = 1024;
  std::unique_ptr<Consumer> consumer;
};

}  // namespace caravan::broker::stomp
