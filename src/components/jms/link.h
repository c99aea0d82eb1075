#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "broker/consumer.h"
#include "engine/step.h"

// What the jms: endpoints need of a broker, whether it is embedded or reached over the network.
namespace caravan::jms {

struct FeedOptions {
  broker::Destination destination;
  std::string selector;
  std::string client_id;
  std::string durable_name;
  bool exclusive = false;
  bool no_local = false;
  size_t prefetch = 1000;
};

// A subscription. Destroying it gives back what is not settled.
class Feed {
 public:
  virtual ~Feed() = default;

  // Waits until take() has something. Throws if the broker has failed for good.
  virtual Task<> arrival() = 0;
  virtual std::optional<broker::Delivery> take() = 0;
  // Nothing more will come until something is settled.
  virtual bool is_starved() const = 0;
  // The broker has nothing for it at present.
  virtual bool is_drained() = 0;

  // False if the broker has taken the delivery back, and will make it again unless it was consumed.
  virtual bool holds(uint64_t /*tag*/) const { return true; }

  // Sends the messages and consumes the delivery, all or none. Calls take effect in their order.
  virtual Task<> commit(uint64_t tag, std::vector<broker::Message> sends) = 0;
  virtual Task<> dead_letter(uint64_t tag, std::string cause) = 0;
};

class Link : public Service {
 public:
  // Finishes once the message is safe; given a `share`, it may instead hold a share of that ack
  // until then. Sends keep their order.
  virtual Task<> send(broker::Message message, const Ack* share) = 0;
  virtual Task<std::unique_ptr<Feed>> subscribe(FeedOptions options) = 0;
  // It lasts as long as the link.
  virtual Task<broker::Destination> create_temporary_queue() = 0;
  virtual Consumer::Origin origin() const = 0;
};

}  // namespace caravan::jms
