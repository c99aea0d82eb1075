// Between exchanges and items, for every kind of endpoint.

#include "base/random.h"
#include "clients/hazelcast/data.h"
#include "components/hazelcast/options.h"
#include "components/steering_headers.h"

namespace caravan::hazelcast {

Task<> send_item(const Options& options, const Destination& destination, std::string item,
                 Unit::Transaction* transaction) {
  auto* joined = dynamic_cast<JoinedOffers*>(transaction);
  const bool joins = joined != nullptr && joined->strict &&
                     joined->cluster == options.cluster.get() &&
                     destination.kind == Destination::Kind::queue && !destination.temporary;
  if (!joins) return options.cluster->send(destination, std::move(item));
  joined->offers.emplace_back(destination.name, std::move(item));
  return {};
}

MqMessage compose(const Options& options, const Exchange& exchange,
                  const Destination& destination) {
  thread_local const std::string id_prefix = "hazelcastmq-" + random_uuid() + "-";
  thread_local uint64_t count = 0;
  MqMessage message = options.converter->to_message(exchange);
  for (const char* stale : {"reply-to", "expiration", "content-length", "CamelHzMqDestination"})
    message.headers.erase(stale);
  message.headers.set(Bytes::fixed("id"), id_prefix + std::to_string(++count));
  message.headers.set(Bytes::fixed("destination"), destination.str());
  if (options.time_to_live > 0ms)
    message.headers.set(Bytes::fixed("expiration"),
                        epoch_milliseconds() + options.time_to_live.count());
  return message;
}

std::optional<Exchange> read_item(const Options& options, const Bytes& data) {
  Value item = deserialize(data);
  auto message = options.converter ? from_item(item) : std::nullopt;
  if (!message) return Exchange{std::move(item)};

  const int64_t expiry = parse_integer(message->headers["expiration"].view()).value_or(0);
  if (expiry > 0 && expiry < epoch_milliseconds()) return std::nullopt;
  for (const Map::Entry& header : Map(message->headers)) {
    if (!options.trusts_headers && is_steering_header(header.key))
      message->headers.erase(header.key);
  }
  return options.converter->to_exchange(*message);
}

}  // namespace caravan::hazelcast
