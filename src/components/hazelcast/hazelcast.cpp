#include "components/hazelcast/options.h"
#include "engine/catalog.h"
#include "engine/plan.h"

namespace caravan {
namespace hazelcast {
namespace {

struct ClusterEndpoint : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("members", members,
              "Some of the cluster's members, as host:port, separated by commas.");
    table.add("clusterName", cluster, "The cluster's name.");
    table
        .add("concurrentConsumers", options.concurrency,
             "Run this many at once, in no particular order.")
        .at_least(1)
        .alias("poolSize")
        .consumer_only();
    table
        .add("transacted", options.transacted,
             "Have what the route sends to this cluster's queues commit together with the taking "
             "of the item.")
        .consumer_only();
  }

  void prepare(Compiler& compiler) {
    const ClientOptions client{Address::parse_list(members, 5701), cluster};
    options.cluster = compiler.shared<Cluster>(members + "/" + cluster,
                                               [&] { return std::make_shared<Cluster>(client); });
  }

  ConsumerPtr consumer_for_destination(Compiler& compiler) const {
    if (options.destination.kind == Destination::Kind::queue)
      return make_queue_consumer(compiler, options);
    if (options.transacted)
      throw Error(Code::bad_config, "Hazelcast has transactions only for queues");
    return options.destination.kind == Destination::Kind::topic
               ? make_listener(compiler, options)
               : make_reliable_consumer(compiler, options);
  }

  void describe_reliable(OptionTable& table) {
    table.add("reliable", reliable,
              "Use a reliable topic, which a route reads on from where it left off.");
  }

  Options options;
  std::string members = "127.0.0.1:5701";
  std::string cluster = "dev";
  std::string name;
  bool reliable = false;
};

struct MqEndpoint final : ClusterEndpoint {
  enum class Exchanging : uint8_t { in_only, in_out, as_it_is };

  void describe(OptionTable& table) override {
    table.add("destination", name, "NAME or queue:NAME, or topic:NAME.").required().shorthand();
    ClusterEndpoint::describe(table);
    describe_reliable(table);
    table
        .add("timeToLive", options.time_to_live, "How long a sent message may wait; 0 is for ever.")
        .at_least(0);
    table.add("requestTimeout", options.request_timeout, "How long to await a reply.").at_least(1);
    table.add("replyTo", options.reply_to,
              "A queue for replies that nothing else reads, instead of a temporary one.");
    table.add("exchangePattern", pattern, {"InOnly", "InOut"},
              "Whether to await a reply, if not as the exchange says.");
    table.add("messageConverter", converter,
              "A bean that converts between exchanges and messages.");
    table.add("allowSteeringHeaders", options.trusts_headers,
              "Keep headers such as CamelFileName on arriving messages.");
  }

  void prepare_messages(Compiler& compiler) {
    prepare(compiler);
    options.destination = Destination::parse(name);
    if (reliable && options.destination.kind != Destination::Kind::topic)
      throw Error(Code::bad_config, "only a topic can be `reliable`");
    if (reliable) options.destination.kind = Destination::Kind::reliable_topic;
    if (pattern != Exchanging::as_it_is) options.pattern = static_cast<Pattern>(pattern);
    if (!options.reply_to.empty() &&
        Destination::parse(options.reply_to).kind != Destination::Kind::queue) {
      throw Error(Code::bad_config, "replyTo must be a queue");
    }
    options.converter = converter.empty()
                            ? std::make_shared<MessageConverter>()
                            : compiler.bean<MessageConverter>(converter, "a message converter");
  }

  StepPtr producer(Compiler& compiler) override {
    prepare_messages(compiler);
    compiler.plan().uses = {"hazelcast:" + options.destination.str()};
    return make_producer(compiler, options);
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    prepare_messages(compiler);
    return consumer_for_destination(compiler);
  }

  std::string converter;
  Exchanging pattern = Exchanging::as_it_is;
};

template <Destination::Kind kind>
struct CamelEndpoint final : ClusterEndpoint {
  enum class Mode : uint8_t { listen, poll };

  void describe(OptionTable& table) override {
    table.add("cacheName", name, "Its name.").required().shorthand();
    ClusterEndpoint::describe(table);
    table.add(
        "defaultOperation", operation,
        "What to do unless the header CamelHazelcastOperationType says: add, put, offer, publish, "
        "poll, peek, take, removeValue, remainingCapacity, removeAll, retainAll or drainTo.");
    if (kind == Destination::Kind::topic) describe_reliable(table);
    if (kind == Destination::Kind::queue) {
      table
          .add("queueConsumerMode", mode, {"Listen", "Poll"},
               "Listen only observes, and leaves the items. Poll takes them.")
          .consumer_only();
    }
    table.ignore("pollingTimeout hazelcastMode");
    table.needs_java("hazelcastInstance hazelcastInstanceName hazelcastConfig hazelcastConfigUri");
  }

  void prepare_items(Compiler& compiler) {
    prepare(compiler);
    options.destination = {reliable ? Destination::Kind::reliable_topic : kind, name};
    options.operation = parse_operation(operation);
  }

  StepPtr producer(Compiler& compiler) override {
    prepare_items(compiler);
    compiler.plan().uses = {"hazelcast:" + options.destination.str()};
    return make_bare_producer(compiler, options);
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    prepare_items(compiler);
    const bool observes =
        kind == Destination::Kind::queue && mode == Mode::listen && !options.transacted;
    return observes ? make_listener(compiler, options) : consumer_for_destination(compiler);
  }

  std::string operation = kind == Destination::Kind::queue ? "add" : "publish";
  Mode mode = Mode::listen;
};

}  // namespace
}  // namespace hazelcast

void add_hazelcast_component(Catalog& catalog) {
  using Kind = hazelcast::Destination::Kind;
  catalog.components.add<hazelcast::MqEndpoint>(
      "hazelcastmq", "Messages with headers, on Hazelcast's queues and topics.");
  catalog.components.add<hazelcast::CamelEndpoint<Kind::queue>>("hazelcast-queue",
                                                                "Bare items on a Hazelcast queue.");
  catalog.components.add<hazelcast::CamelEndpoint<Kind::topic>>("hazelcast-topic",
                                                                "Bare items on a Hazelcast topic.");
}

}  // namespace caravan
