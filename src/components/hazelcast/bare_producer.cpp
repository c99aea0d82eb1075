// Camel's hazelcast-queue: and hazelcast-topic: as producers. The body is the item.

#include "base/error.h"
#include "base/text.h"
#include "clients/hazelcast/data.h"
#include "components/hazelcast/options.h"
#include "engine/plan.h"

namespace caravan::hazelcast {
namespace {

using Operation = Options::Operation;

std::vector<std::string> serialize_each(const Value& list) {
  std::vector<std::string> items;
  for (const Value& item : list.to_list()) items.push_back(serialize(item));
  return items;
}

struct BareProducer final : Step {
  Task<> process(Exchange& exchange) override {
    const Value& named = exchange.headers["CamelHazelcastOperationType"];
    const Operation operation =
        named.is_null() ? options.operation : parse_operation(named.to_string());
    if (operation > Operation::publish) return operate(exchange, operation);
    return send_item(options, options.destination, serialize(exchange.body),
                     exchange.progress.unit->transaction);
  }

  Task<> operate(Exchange& exchange, Operation operation) const {
    if (options.destination.kind != Destination::Kind::queue)
      throw Error(Code::bad_message, "a topic can only be published to");
    const Queue queue{options.cluster->client(), options.destination.name};
    std::optional<Bytes> item;
    switch (operation) {
      case Operation::peek:
        item = co_await queue.peek();
        break;
      case Operation::poll:
        item = co_await queue.poll(0ms);
        break;
      case Operation::take:
        while (!item) item = co_await queue.poll(1s);
        break;
      case Operation::remove_value:
        exchange.body.is_null() ? void(co_await queue.poll(0ms))
                                : void(co_await queue.remove(serialize(exchange.body)));
        co_return;
      case Operation::remove_all:
        co_await queue.remove_all(serialize_each(exchange.body));
        co_return;
      case Operation::retain_all:
        co_await queue.retain_all(serialize_each(exchange.body));
        co_return;
      case Operation::drain_to: {
        List items;
        for (const Bytes& data : co_await queue.drain(10'000)) items.push_back(readable(data));
        exchange.body = items.size();
        exchange.headers.set("CamelHazelcastDrainToCollection", items);
        co_return;
      }
      default:
        exchange.body = co_await queue.remaining_capacity();
        co_return;
    }
    exchange.body = item ? readable(*item) : Value();
  }

  // An item that has left its queue must not be lost for being unreadable: it goes on as bytes.
  static Value readable(const Bytes& data) {
    try {
      return deserialize(data);
    } catch (const Error&) {
      return Value::bytes(data);
    }
  }

  Options options;
};

}  // namespace

Operation parse_operation(std::string name) {
  constexpr std::string_view names[] = {"add",       "put",         "offer",
                                        "publish",   "poll",        "peek",
                                        "take",      "removeValue", "remainingCapacity",
                                        "removeAll", "retainAll",   "drainTo"};
  std::erase(name, '_');
  for (size_t i = 0; i < std::size(names); ++i) {
    if (equals_ignoring_case(names[i], name)) return static_cast<Operation>(i);
  }
  throw error(Code::bad_message, "there is no Hazelcast operation '{}'", printable(name))
      .hint("use one of " +
            join(std::vector<std::string>(std::begin(names), std::end(names)), ", "));
}

StepPtr make_bare_producer(Compiler& compiler, const Options& options) {
  if (options.operation > Operation::publish)
    compiler.plan().obstacle = "it reads from a Hazelcast queue";
  auto producer = std::make_shared<BareProducer>();
  producer->options = options;
  return producer;
}

}  // namespace caravan::hazelcast
