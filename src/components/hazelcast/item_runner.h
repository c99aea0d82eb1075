#pragma once

#include "components/hazelcast/options.h"
#include "engine/inlet.h"

namespace caravan::hazelcast {

// Runs an item through a route, for every kind of consumer: reads it, replies if it asks for that,
// and parks it if it fails. The outcome is done or retry.
class ItemRunner {
 public:
  ItemRunner(const Options& options, Inlet& inlet);

  // `headers` are added to the item's own.
  Task<Outcome> run(Bytes data, JoinedOffers* transaction = nullptr, Map headers = {});

 private:
  Task<> answer(Exchange exchange, Ack ack, JoinedOffers* transaction);

  const Options& options_;
  Inlet& inlet_;
};

}  // namespace caravan::hazelcast
