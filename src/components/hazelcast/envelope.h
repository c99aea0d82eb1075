#pragma once

#include <optional>
#include <string>

#include "caravan/hazelcast.h"

namespace caravan::hazelcast {

struct Destination {
  enum class Kind : uint8_t { queue, topic, reliable_topic };

  // "a", "queue:a", "topic:a", or HazelcastMQ's "/queue/a", "/topic/a" and "/temp-queue/a".
  static Destination parse(std::string_view text);
  // HazelcastMQ's form.
  std::string str() const;

  Kind kind = Kind::queue;
  std::string name;
  bool temporary = false;
};

// The item that HazelcastMQ's StompLikeMessageConverter writes, as serialized data.
std::string to_item(const MqMessage& message);
// Nothing if `item` is some other kind of value. Throws if it is a malformed message.
std::optional<MqMessage> from_item(const Value& item);

}  // namespace caravan::hazelcast
