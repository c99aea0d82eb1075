#pragma once

#include "components/hazelcast/cluster.h"
#include "engine/compiler.h"
#include "engine/source_transaction.h"

namespace caravan::hazelcast {

struct Options {
  enum class Operation : uint8_t {
    add,
    put,
    offer,
    publish,
    poll,
    peek,
    take,
    remove_value,
    remaining_capacity,
    remove_all,
    retain_all,
    drain_to
  };

  std::shared_ptr<Cluster> cluster;
  Destination destination;
  std::shared_ptr<MessageConverter>
      converter;  // Null for Camel's components, whose items are bare.
  bool trusts_headers = false;

  int concurrency = 1;
  bool transacted = false;

  Operation operation = Operation::add;
  Duration time_to_live = 0ms;
  Duration request_timeout = 20s;
  std::string reply_to;
  std::optional<Pattern> pattern;
};

// The transaction in which a queue's item was taken. If it is strict, sends to queues join it.
struct JoinedOffers final : SourceTransaction {
  const Cluster* cluster = nullptr;
  std::vector<std::pair<std::string, std::string>> offers;  // A queue and an item each.
};

// In any case, and with or without underscores.
Options::Operation parse_operation(std::string name);

StepPtr make_producer(Compiler& compiler, const Options& options);
StepPtr make_bare_producer(Compiler& compiler, const Options& options);
ConsumerPtr make_queue_consumer(Compiler& compiler, const Options& options);
// For a topic, or to observe a queue.
ConsumerPtr make_listener(Compiler& compiler, const Options& options);
ConsumerPtr make_reliable_consumer(Compiler& compiler, const Options& options);

// Sends the item, in the exchange's transaction if it is to join one.
Task<> send_item(const Options& options, const Destination& destination, std::string item,
                 Unit::Transaction* transaction);
// The message that `exchange` becomes, with a new id and without the headers of an earlier hop.
MqMessage compose(const Options& options, const Exchange& exchange, const Destination& destination);
// Throws if the item cannot be read. Nothing if it has expired.
std::optional<Exchange> read_item(const Options& options, const Bytes& data);

}  // namespace caravan::hazelcast
