#include "base/error.h"
#include "broker/selector.h"
#include "components/jms/connection_factory.h"
#include "components/jms/options.h"
#include "components/jms/parking.h"
#include "engine/catalog.h"
#include "engine/plan.h"
#include "engine/source_transaction.h"
#include "model/uri.h"

namespace caravan {
namespace jms {
namespace {

struct JmsEndpoint final : EndpointDefinition {
  enum class Exchanging : uint8_t { in_only, in_out, as_it_is };
  enum class Mode : uint8_t { unset, transient, persistent };

  void describe(OptionTable& table) override {
    FeedOptions& feed = options.feed;
    table.add("destinationName", name, "NAME or queue:NAME, or topic:NAME.").required().shorthand();
    table.add("destinationType", type, "queue or topic, if the name does not say.");
    choice.describe(table);
    table.add("replyTo", options.reply_to,
              "Where replies go: for `to`, instead of a temporary queue; for `from`, if the "
              "message names no place.");
    table.add("disableReplyTo", options.ignores_reply_to, "Neither await nor send replies.");
    table.add("deliveryPersistent", options.persistent, "Keep sent messages on disk.")
        .alias("replyToDeliveryPersistent");
    table.add("allowSteeringHeaders", options.trusts_headers,
              "Keep headers such as CamelFileName on messages from the network.");
    table.add("transacted", options.transacted,
              "Hold back the route's sends until the message has succeeded, however long that "
              "takes, and undo them if it fails.");
    table.add("transferException", options.transfers_failures, "Send a failure back as the reply.");
    table.add("clientId", feed.client_id,
              "With the subscription's name, identifies a durable subscription.");

    table.add("selector", feed.selector, "Take only messages that match this JMS selector.")
        .consumer_only();
    table
        .add("concurrentConsumers", options.concurrency,
             "Run this many at once, in no particular order.")
        .at_least(1)
        .consumer_only();
    table.add("maxConcurrentConsumers", most_concurrency, "The same; the larger counts.")
        .consumer_only();
    table
        .add("durableSubscriptionName", feed.durable_name,
             "Keep a topic's messages while the route is down.")
        .alias("subscriptionName")
        .consumer_only();
    table
        .add("destination.consumer.exclusive", feed.exclusive,
             "Be the queue's only active consumer.")
        .consumer_only();
    table
        .add("destination.consumer.prefetchSize", prefetch,
             "How many messages may be unacknowledged.")
        .at_least(0)
        .consumer_only();
    table.add("pubSubNoLocal", feed.no_local, "Skip what this client published.").consumer_only();
    table
        .add("maximumRedeliveries", options.redeliveries,
             "Further attempts before the dead-letter queue; -1 is endless.")
        .consumer_only();
    table.add("redeliveryDelay", options.redelivery_delay, "The wait before each.")
        .at_least(0)
        .consumer_only();

    table
        .add("timeToLive", options.time_to_live,
             "How long a message may wait. Unless set, a request expires with its timeout.")
        .producer_only();
    table.add("priority", options.priority, "From 0 to 9.").at_least(0).producer_only();
    table.add("deliveryMode", mode, {"0", "1", "2"}, "1 is not persistent, and 2 is.")
        .producer_only();
    table.add("deliveryDelay", options.delivery_delay, "How long to hold a message back.")
        .producer_only();
    table
        .add("preserveMessageQos", options.preserves_qos,
             "Take priority, expiry, persistence and reply address from the JMS headers.")
        .producer_only();
    table.add("exchangePattern", pattern, {"InOnly", "InOut"},
              "Whether to await a reply, if not as the exchange says.");
    table.add("requestTimeout", options.request_timeout, "How long to await it.")
        .at_least(1)
        .producer_only();
    table
        .add("replyToType", options.reply_queue, {"Temporary", "Shared", "Exclusive"},
             "Whether others read the replyTo queue too.")
        .producer_only();

    // A message is always acknowledged after its route, and nothing here has a thread or a cache.
    table.ignore(
        "acknowledgementModeName cacheLevel cacheLevelName asyncConsumer asyncStartListener "
        "asyncStopListener "
        "explicitQosEnabled testConnectionOnStartup receiveTimeout recoveryInterval "
        "requestTimeoutCheckerInterval "
        "idleConsumerLimit idleTaskExecutionLimit maxMessagesPerTask replyToConcurrentConsumers "
        "replyToMaxConcurrentConsumers replyToCacheLevelName lazyCreateTransactionManager "
        "transactionTimeout "
        "transactionName subscriptionDurable jmsKeyFormatStrategy errorHandlerLoggingLevel "
        "errorHandlerLogStackTrace usePooledConnection useSingleConnection trustAllPackages "
        "transactionManager");
    table.needs_java(
        "messageConverter destinationResolver headerFilterStrategy messageCreatedStrategy");
  }

  std::shared_ptr<Link> prepare(Compiler& compiler) {
    options.feed.destination = parse_destination(type.empty() ? name : type + ":" + name);
    options.feed.prefetch = std::max(prefetch, 1);
    options.concurrency = std::max(options.concurrency, most_concurrency);
    if (mode != Mode::unset) options.persistent = mode == Mode::persistent;
    if (pattern != Exchanging::as_it_is) options.pattern = static_cast<Pattern>(pattern);
    if (options.priority > 9) throw Error(Code::bad_config, "'priority' must be at most 9");
    return choice.link(compiler, options);
  }

  StepPtr producer(Compiler& compiler) override {
    auto link = prepare(compiler);
    compiler.plan().uses = {options.feed.destination.str()};
    return make_producer(compiler, std::move(link), options);
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    auto link = prepare(compiler);
    const FeedOptions& feed = options.feed;
    if (!feed.selector.empty()) broker::Selector(feed.selector, false);
    if (!feed.durable_name.empty() && (feed.destination.is_queue() || feed.client_id.empty())) {
      throw Error(Code::bad_config, "a durable subscription needs a topic and a clientId");
    }
    return make_consumer(compiler, std::move(link), options);
  }

  Options options;
  BrokerChoice choice;
  std::string name;
  std::string type;
  int most_concurrency = 1;
  int prefetch = 1000;
  Mode mode = Mode::unset;
  Exchanging pattern = Exchanging::as_it_is;
};

struct Transacted final : Step {
  Task<> process(Exchange& exchange) override {
    if (auto* transaction = dynamic_cast<SourceTransaction*>(exchange.progress.unit->transaction))
      transaction->strict = true;
    return steps->process(exchange);
  }
  StepPtr steps;
};

struct TransactedDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.steps(steps, "They may also simply follow it.");
    table.ignore("ref");
  }
  StepPtr build(Compiler& compiler) override {
    auto step = std::make_shared<Transacted>();
    step->steps = compiler.steps(steps);
    return step;
  }
  Nodes steps;
};

}  // namespace

broker::Destination parse_destination(std::string_view text) {
  using Kind = broker::Destination::Kind;
  if (text.find("://") != std::string_view::npos) return broker::Destination::parse(text);
  if (take_prefix(text, "topic:")) return {Kind::topic, std::string(text)};
  take_prefix(text, "queue:");
  return {Kind::queue, std::string(text)};
}

}  // namespace jms

void add_jms_component(Catalog& catalog) {
  catalog.components.add<jms::JmsEndpoint>(
      "jms", "Queues and topics; by default those of the embedded broker.");
  catalog.components.add<jms::JmsEndpoint>("activemq", "The same as jms.");
  catalog.steps.add<jms::TransactedDefinition>(
      "transacted", "Has sends to the source's own broker happen only if the message succeeds.");
  jms::add_connection_beans(catalog);
  catalog.fixtures.push_back(jms::add_parking);
}

}  // namespace caravan
