#pragma once

#include "caravan/exchange.h"

namespace caravan::hazelcast {

// A HazelcastMQ message. Its headers are text.
struct MqMessage {
  Map headers;
  Bytes body;
};

// Between exchanges and messages. This class is the default: it copies the headers, and a body with
// the content type text/plain is text. To replace it, derive from it, register the object with
// `registry.bind<MessageConverter>("name", ...)`, and set the option messageConverter=#name.
class MessageConverter {
 public:
  virtual ~MessageConverter() = default;
  virtual MqMessage to_message(const Exchange& exchange) const;
  virtual Exchange to_exchange(const MqMessage& message) const;
};

}  // namespace caravan::hazelcast
