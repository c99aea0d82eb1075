#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plan.h"
#include "engine/variable.h"
#include "model/uri.h"
#include "patterns/send.h"

namespace caravan {
namespace {

// Sends with another pattern, or from and to variables.
struct AdjustedSend final : Step {
  Task<> process(Exchange& exchange) override {
    Exchange sent = exchange;
    sent.pattern = pattern.value_or(exchange.pattern);
    if (from) sent.body = from->get(exchange);
    co_await producer->process(sent);
    sent.pattern = exchange.pattern;
    if (to && !sent.error) {
      to->set(sent, sent.body);
      for (const auto& [name, value] : Map(sent.headers))
        sent.variables.set(header_prefix + name.str(), value);
      sent.body = exchange.body;
      sent.headers = exchange.headers;
    }
    exchange = std::move(sent);
  }

  StepPtr producer;
  std::optional<Pattern> pattern;
  std::optional<Variable> from;
  std::optional<Variable> to;
  std::string header_prefix;
};

template <bool dynamic>
struct ToDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    options.describe(table);
    if (dynamic) options.describe_dynamic(table);
  }
  StepPtr build(Compiler& compiler) override { return options.build(compiler, dynamic); }
  SendOptions options;
};

}  // namespace

void SendOptions::describe(OptionTable& table) {
  table.add("uri", uri, "The endpoint.").required().shorthand();
  table.add("parameters", parameters, "Its options, as an alternative to the URI's query.");
  table.add("pattern", pattern, {"InOnly", "InOut"},
            "Whether to await a reply, if not as the exchange says.");
  table.add("variableSend", variable_send, "Send this variable, not the body.");
  table.add("variableReceive", variable_receive,
            "Put the reply in this variable, and keep the message.");
}

void SendOptions::describe_dynamic(OptionTable& table) {
  table.add("ignoreInvalidEndpoint", ignores_invalid, "Skip a message whose endpoint is invalid.");
  table.ignore("cacheSize allowOptimisedComponents autoStartComponents");
}

StepPtr SendOptions::build(Compiler& compiler, bool dynamic) const {
  if (uri->unresolved) return nullptr;
  StepPtr producer = dynamic ? dynamic_producer(compiler, *uri, parameters, ignores_invalid)
                             : compiler.producer(parse_uri(uri->text, uri->location, parameters));
  if (pattern == Exchanging::as_it_is && variable_send.empty() && variable_receive.empty())
    return producer;

  if (pattern == Exchanging::in_out) compiler.plan().obstacle = "it awaits a reply";
  auto adjusted = std::make_shared<AdjustedSend>();
  adjusted->producer = std::move(producer);
  if (pattern != Exchanging::as_it_is) adjusted->pattern = static_cast<Pattern>(pattern);
  if (!variable_send.empty()) adjusted->from.emplace(compiler, variable_send);
  if (!variable_receive.empty()) adjusted->to.emplace(compiler, variable_receive);
  adjusted->header_prefix = "header:" + variable_receive + ".";
  return adjusted;
}

void add_to(Catalog& catalog) {
  catalog.steps.add<ToDefinition<false>>("to", "Sends to an endpoint.");
  catalog.steps.add<ToDefinition<true>>("toD", "Sends to an endpoint whose URI holds ${...}.");
}

}  // namespace caravan
