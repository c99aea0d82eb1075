// Steps whose endpoints come from an expression: recipientList, routingSlip, dynamicRouter, enrich.

#include <deque>

#include "base/log.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/pipeline.h"
#include "engine/plan.h"
#include "engine/runtime.h"
#include "io/loop.h"
#include "model/uri.h"
#include "patterns/fan_out.h"
#include "patterns/send.h"

namespace caravan {
namespace {

// Sends to the URI in a property, which it removes if it skips that endpoint.
struct SendToNamed final : Step {
  Task<> process(Exchange& exchange) override {
    StepPtr producer;
    try {
      const std::string uri = exchange.properties[property].to_string();
      if (uri.find("${") != std::string::npos)
        throw Error(Code::bad_message, "the endpoint's URI came out as an expression");
      producer = co_await runtime->producer(parse_uri(uri, {}));
    } catch (const Error& invalid) {
      if (!ignores_invalid)
        throw Error(Code::bad_message, invalid.message())
            .as("org.apache.camel.NoSuchEndpointException");
      log::debug("routes", "skipped: {}", invalid.message());
      exchange.properties.erase(property);
      co_return;
    }
    co_await producer->process(exchange);
  }

  Runtime* runtime = nullptr;
  Bytes property;
  bool ignores_invalid = false;
};

// The endpoints that an expression names, and the step that sends to one of them.
struct Endpoints {
  void describe(OptionTable& table, std::string_view delimiter_name) {
    table.expression(node, "The endpoints: a list, or text with a delimiter.");
    table.add(delimiter_name, delimiter, "For text; `false` leaves it whole.");
    table.add("ignoreInvalidEndpoints", ignores_invalid, "Skip an endpoint that is invalid.");
    table.ignore("cacheSize");
  }

  void build(Compiler& compiler, const char* name) {
    expression = compiler.expression(node);
    property = Bytes::fixed(name);
    auto sender = std::make_shared<SendToNamed>();
    sender->runtime = &compiler.runtime();
    sender->property = property;
    sender->ignores_invalid = ignores_invalid;
    compiler.check_producer({});
    send = compiler.handled(sender);
    compiler.runtime().use_one_loop();
    compiler.plan().waits = true;
    compiler.plan().obstacle = "its endpoints are chosen for each message";
  }

  std::vector<std::string> list(const Exchange& exchange) const {
    const Value value = expression->evaluate(exchange);
    std::vector<std::string> uris;
    if (value.is_list()) {
      for (const Value& item : value.to_list()) uris.push_back(item.to_string());
    } else {
      const std::string text = value.to_string();
      for (size_t start = 0; start < text.size();) {
        const size_t end = delimiter == "false" || delimiter.empty()
                               ? text.size()
                               : std::min(text.find(delimiter, start), text.size());
        uris.emplace_back(trim(std::string_view(text).substr(start, end - start)));
        start = end + delimiter.size();
      }
    }
    std::erase(uris, "");
    return uris;
  }

  const Node* node = nullptr;
  std::string delimiter = ",";
  bool ignores_invalid = false;
  ExpressionPtr expression;
  Bytes property;
  StepPtr send;
};

struct RecipientList final : Step {
  Task<> process(Exchange& exchange) override {
    Gathering gathering(options, options.strategy ? options.strategy.get() : &latest_strategy());
    const auto gather = [&](Exchange& copy) {
      const bool skipped =
          copy.properties.find(endpoints.property) == nullptr && endpoints.ignores_invalid;
      if (!skipped || copy.error) gathering.add(copy);
    };
    std::deque<Exchange> copies;
    Tasks running;
    for (const std::string& uri : endpoints.list(exchange)) {
      if (gathering.stopped()) break;
      Exchange& copy = copies.emplace_back(FanOut::copy_of(exchange));
      copy.properties.set(endpoints.property, uri);
      if (options.prepare) options.prepare->process(copy);
      running.add(run_step(*endpoints.send, copy));
      co_await running.join(options.parallel ? FanOut::parallel_copies - 1 : 0);
      if (options.parallel) continue;
      gather(copy);
      copies.pop_back();
    }
    co_await running.join();
    for (Exchange& copy : copies) gather(copy);
    gathering.finish(exchange);
  }

  Endpoints endpoints;
  FanOut options;
};

struct RecipientListDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    step->endpoints.describe(table, "delimiter");
    step->options.describe(table);
    table.ignore("streaming");
  }
  StepPtr build(Compiler& compiler) override {
    step->options.build(compiler);
    step->endpoints.build(compiler, "CamelRecipientListEndpoint");
    return step;
  }
  std::shared_ptr<RecipientList> step = std::make_shared<RecipientList>();
};

struct RoutingSlip final : Step {
  Task<> process(Exchange& exchange) override {
    for (size_t round = 1; exchange.continues(); ++round) {
      const std::vector<std::string> uris = endpoints.list(exchange);
      for (size_t i = 0; i < uris.size() && exchange.continues(); ++i) {
        exchange.properties.set(endpoints.property, uris[i]);
        co_await endpoints.send->process(exchange);
      }
      if (!repeats || uris.empty()) break;
      if (round % 512 == 0) co_await breathe();
    }
  }

  Endpoints endpoints;
  bool repeats = false;
};

template <bool repeats>
struct RoutingSlipDefinition final : StepDefinition {
  void describe(OptionTable& table) override { step->endpoints.describe(table, "uriDelimiter"); }
  StepPtr build(Compiler& compiler) override {
    step->repeats = repeats;
    step->endpoints.build(compiler, "CamelSlipEndpoint");
    return step;
  }
  std::shared_ptr<RoutingSlip> step = std::make_shared<RoutingSlip>();
};

struct Enrich final : Step {
  Task<> process(Exchange& exchange) override {
    Exchange resource = FanOut::copy_of(exchange);
    resource.pattern = Pattern::in_out;
    if (endpoints.expression)
      resource.properties.set(endpoints.property, endpoints.expression->evaluate(exchange));
    co_await endpoints.send->process(resource);
    if (resource.error) {
      exchange.error = resource.error;
      exchange.progress.exhausted = resource.progress.exhausted;
    } else if (strategy) {
      strategy->start(exchange);
      strategy->add(exchange, resource);
      strategy->finish(exchange);
    } else {
      exchange.body = std::move(resource.body);
      exchange.headers = std::move(resource.headers);
      exchange.properties = std::move(resource.properties);
      exchange.progress.state = resource.progress.state;
    }
  }

  Endpoints endpoints;
  std::shared_ptr<AggregationStrategy> strategy;
};

struct EnrichDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.expression(step->endpoints.node, "The endpoint to ask.");
    table
        .add("aggregationStrategy", strategy,
             "A bean that merges the reply into the message; without one the reply replaces it.")
        .alias("strategyRef");
    table.add("ignoreInvalidEndpoint", step->endpoints.ignores_invalid,
              "Skip an endpoint that is invalid.");
    table.ignore("cacheSize shareUnitOfWork allowOptimisedComponents autoStartComponents");
    table.needs_java("aggregationStrategyMethodName aggregationStrategyMethodAllowNull");
  }

  StepPtr build(Compiler& compiler) override {
    if (!strategy.empty())
      step->strategy = compiler.bean<AggregationStrategy>(strategy, "an aggregation strategy");
    const Node* language = step->endpoints.node;
    if (language->name == "expression" && language->children.size() == 1)
      language = &language->children.front();
    // A written URI is checked at load, and content can then fill only its parts.
    if (language->name == "constant" || language->name == "simple") {
      const Node* text = language->find("expression");
      const Node& uri = text != nullptr ? *text : *language;
      if (!uri.unresolved)
        step->endpoints.send =
            dynamic_producer(compiler, uri, nullptr, step->endpoints.ignores_invalid);
      compiler.plan().obstacle = "it awaits a reply";
    } else {
      step->endpoints.build(compiler, "CamelToEndpoint");
    }
    return step;
  }

  std::shared_ptr<Enrich> step = std::make_shared<Enrich>();
  std::string strategy;
};

}  // namespace

void add_recipients(Catalog& catalog) {
  catalog.steps.add<RecipientListDefinition>(
      "recipientList", "Sends a copy to each endpoint that an expression names.");
  catalog.steps.add<RoutingSlipDefinition<false>>(
      "routingSlip", "Sends the message through each endpoint that an expression names.");
  catalog.steps.add<RoutingSlipDefinition<true>>(
      "dynamicRouter", "As routingSlip, again and again until the expression names none.");
  catalog.steps.add<EnrichDefinition>("enrich", "Asks an endpoint, and takes in its reply.");
}

}  // namespace caravan
