#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/task.h"
#include "broker/message.h"

namespace caravan::broker {

struct Delivery {
  uint64_t tag;       // Counts this consumer's deliveries, from 1.
  uint64_t sequence;  // The broker's own number for the message.
  int redeliveries;
  std::shared_ptr<const Message> message;
};

struct ConsumerOptions {
  enum class Mode : uint8_t {
    consume,
    browse,  // Sees the messages that a queue holds now, and leaves them there.
    drain,   // Takes the messages that a queue holds now, ignoring groups and exclusive consumers.
  };

  Destination destination;
  Mode mode = Mode::consume;
  std::string selector;
  bool selector_converts_text = false;  // Lets `n > 1` match the text "2".
  size_t prefetch = 1000;               // Unsettled deliveries. With 0, only pull() brings one.
  std::string durable_name;             // With the session's client id, names a subscription.
  bool exclusive = false;
  bool no_local = false;
  int priority = 0;  // Consumers with a higher one are served first.

  // The broker calls these from the loop, never from within a call to it. They may send, settle and
  // subscribe, but not destroy a consumer, a session or a destination.

  // If this throws Error, the message is dead-lettered.
  std::function<void(const Delivery&)> deliver;
  // Optional. While it gives false nothing is delivered; call resume() when that may have changed.
  std::function<bool()> ready;
  // Optional. The consumer could take a message, and there is none. This is how a browse, a drain
  // or a pull ends. It may be called again.
  std::function<void()> caught_up;
};

// Destroying a consumer releases what it has not settled. An unknown tag is ignored.
class Consumer {
 public:
  virtual ~Consumer() = default;

  // Consumes the message. Broker::sync() confirms that.
  virtual void ack(uint64_t tag) = 0;
  // Gives the message back to its place in the queue, as a redelivery if it was `seen`.
  virtual void release(uint64_t tag, bool seen = true) = 0;
  // Moves a persistent message to the dead-letter queue, and drops any other. The task confirms
  // that; the work goes on without it.
  virtual Task<> reject(uint64_t tag, std::string cause) = 0;
  // The same for a message that the client found expired.
  virtual void expire(uint64_t tag) = 0;
  // Leaves the delivery unsettled, but no longer counts it against the prefetch.
  virtual void set_aside(uint64_t tag) = 0;

  // The lowest unsettled tag that is not below `from`, or 0.
  virtual uint64_t next_unsettled(uint64_t from = 0) const = 0;

  virtual void set_prefetch(size_t count) = 0;
  // Allows `count` deliveries beyond the prefetch, in place of any earlier allowance.
  virtual void pull(size_t count) = 0;
  virtual void resume() = 0;
};

}  // namespace caravan::broker
