#include "engine/error_definitions.h"

#include "base/error.h"
#include "base/text.h"
#include "engine/error_handler.h"
#include "model/uri.h"

namespace caravan {
namespace {

std::shared_ptr<Processor> processor_named(Compiler& compiler, const std::string& name) {
  return name.empty() ? nullptr : compiler.bean<Processor>(name, "a processor");
}

struct RedeliveryDefinition final : Definition {
  explicit RedeliveryDefinition(RedeliveryPolicy inherited) : policy(std::move(inherited)) {}

  void describe(OptionTable& table) override {
    table.add("maximumRedeliveries", policy.maximum, "Further attempts; -1 is endless.");
    table.add("disableRedelivery", disabled, "The same as no further attempts.");
    table.add("redeliveryDelay", policy.delay, "The wait before an attempt.").at_least(0);
    table.add("maximumRedeliveryDelay", policy.maximum_delay, "The longest wait.");
    table.add("useExponentialBackOff", policy.exponential, "Lengthen each wait.");
    table.add("backOffMultiplier", policy.multiplier, "By this factor.");
    table.add("useCollisionAvoidance", policy.avoids_collisions, "Vary each wait at random.");
    table.add("collisionAvoidanceFactor", policy.collision_factor, "By up to this share.");
    table.add("delayPattern", pattern, "Waits from an attempt on, as in 0:1000;5:30000.");
    table.add("logRetryAttempted", policy.logs_attempts, "Log each attempt.");
    table.add("retryAttemptedLogLevel", policy.attempt_level,
              {"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "OFF"}, "At this level.");
    table.add("logHandled", policy.logs_handled, "Log errors that are handled.");
    table.ignore(
        "asyncDelayedRedelivery allowRedeliveryWhileStopping logStackTrace logRetryStackTrace "
        "logExhausted logExhaustedMessageHistory logExhaustedMessageBody logNewException "
        "logContinued retriesExhaustedLogLevel retryAttemptedLogInterval");
    table.needs_java("exchangeFormatterRef");
  }

  RedeliveryPolicy build(Compiler& compiler, const Node& node) {
    compiler.bind(*this, node);
    if (disabled) policy.maximum = 0;
    for (const std::string_view group : split(pattern, ';')) {
      const auto halves = split(group, ':');
      const auto from = halves.size() == 2 ? parse_integer(trim(halves[0])) : std::nullopt;
      const auto delay = from ? parse_duration(halves[1]) : std::nullopt;
      if (from && delay) {
        policy.pattern.emplace_back(*from, *delay);
      } else {
        compiler.report(
            error(Code::bad_config, "'{}' in delayPattern is not ATTEMPT:DELAY", printable(group))
                .at(node.location));
      }
    }
    return policy;
  }

  RedeliveryPolicy policy;
  bool disabled = false;
  std::string pattern;
};

// What error handlers and onException have in common.
struct RemedyDefinition : Definition {
  void describe(OptionTable& table) override {
    table.add("redeliveryPolicy", redelivery, "How often the failed step is tried again.");
    table.add("redeliveryPolicyRef", redelivery_ref, "The same, from a redeliveryPolicyProfile.");
    table.add("onRedeliveryRef", on_redelivery, "A processor to run before each attempt.");
    table.add("onExceptionOccurredRef", on_error, "A processor to run after each failure.");
    table.add("useOriginalMessage", remedy.uses_original_message,
              "Pass on the message as it arrived.");
    table.add("useOriginalBody", remedy.uses_original_body, "Pass on the body as it arrived.");
  }

  void finish(Compiler& compiler) {
    std::shared_ptr<Node> named;
    if (!redelivery_ref.empty()) named = compiler.bean<Node>(redelivery_ref, "a redelivery policy");
    if (const Node* node = named ? named.get() : redelivery) {
      remedy.redelivery = RedeliveryDefinition(remedy.redelivery).build(compiler, *node);
    }
    if (!on_redelivery.empty()) remedy.on_redelivery = processor_named(compiler, on_redelivery);
    if (!on_error.empty()) remedy.on_error = processor_named(compiler, on_error);
  }

  Remedy remedy;
  const Node* redelivery = nullptr;
  std::string redelivery_ref;
  std::string on_redelivery;
  std::string on_error;
};

struct ClauseDefinition final : RemedyDefinition {
  void describe(OptionTable& table) override {
    table.add("exception", remedy.classes, "The Java classes of the errors to catch.").required();
    table.add("onWhen", when, "Catch only if this holds.");
    table.add("retryWhile", retry_while, "Try again for as long as this holds.");
    table.add("handled", handled, "If this holds, the route ends here without failing.");
    table.add("continued", continued, "If this holds, the route goes on after the failed step.");
    table.steps(steps, "What to do once no attempt is left.");
    RemedyDefinition::describe(table);
  }

  Remedy build(Compiler& compiler, const Node& node, const Remedy& fallback) {
    remedy = fallback;
    remedy.steps = nullptr;
    remedy.uses_original_message = remedy.uses_original_body = false;
    compiler.bind(*this, node);
    const bool has_policy = redelivery != nullptr || !redelivery_ref.empty();
    if (!steps.empty() && !has_policy) remedy.redelivery.maximum = 0;
    finish(compiler);
    if (handled != nullptr && continued != nullptr) {
      compiler.report(Error(Code::bad_config, "onException takes handled or continued, not both")
                          .at(node.location));
    }
    remedy.when = compiler.predicate(when);
    remedy.handled = compiler.predicate(handled);
    remedy.continued = compiler.predicate(continued);
    if (retry_while != nullptr) remedy.retry_while = compiler.predicate(retry_while);
    if (!steps.empty()) remedy.steps = compiler.steps(steps);
    return remedy;
  }

  const Node* when = nullptr;
  const Node* retry_while = nullptr;
  const Node* handled = nullptr;
  const Node* continued = nullptr;
  Nodes steps;
};

struct HandlerDefinition final : RemedyDefinition {
  void describe(OptionTable& table) override {
    if (dead_letters) {
      table.add("deadLetterUri", uri, "Where failed messages go.").required().shorthand();
      // A dead letter that cannot be delivered always fails the message, or it would be lost.
      table.ignore("deadLetterHandleNewException");
    }
    table.add("onPrepareFailureRef", on_giving_up,
              "A processor to run before the dead letter is sent.");
    table.add("retryWhileRef", retry_while,
              "An expression bean: try again for as long as it holds.");
    RemedyDefinition::describe(table);
    table.ignore("type executorServiceRef level logName");
    table.needs_java("loggerRef");
  }

  Remedy build(Compiler& compiler, const Node& node) {
    compiler.bind(*this, node);
    finish(compiler);
    remedy.on_giving_up = processor_named(compiler, on_giving_up);
    if (!retry_while.empty())
      remedy.retry_while = compiler.bean<Expression>(retry_while, "an expression");
    if (uri != nullptr) {
      const Node to{.name = "to",
                    .text = uri->text,
                    .location = uri->location,
                    .unresolved = uri->unresolved};
      remedy.steps = compiler.steps({&to});
    }
    return remedy;
  }

  bool dead_letters = false;
  const Node* uri = nullptr;
  std::string on_giving_up;
  std::string retry_while;
};

// Nothing for noErrorHandler. Spring XML names the kind in `type`; the others nest it.
std::optional<Remedy> build_fallback(Compiler& compiler, const Node& handler, int references = 0) {
  const Node* inner = &handler;
  std::string kind = handler.text_of("type");
  for (const Node& child : handler.children) {
    if (child.name.ends_with("ErrorHandler") || child.name == "deadLetterChannel") {
      inner = &child;
      kind = child.name;
    }
  }
  if (equals_ignoring_case(kind, "noErrorHandler")) return std::nullopt;
  if (kind == "refErrorHandler" && references == 0) {
    const auto named = compiler.bean<Node>(inner->text + inner->text_of("ref"), "an error handler");
    return named ? build_fallback(compiler, *named, 1) : Remedy{};
  }
  HandlerDefinition definition;
  definition.dead_letters = equals_ignoring_case(kind, "deadLetterChannel");
  if (!definition.dead_letters && !kind.empty() &&
      !equals_ignoring_case(kind, "defaultErrorHandler")) {
    compiler.report(error(Code::bad_config, "there is no error handler '{}'", printable(kind))
                        .hint("use deadLetterChannel, defaultErrorHandler or noErrorHandler")
                        .at(inner->location));
    return Remedy{};
  }
  return definition.build(compiler, *inner);
}

}  // namespace

std::shared_ptr<const ErrorHandler> build_error_handler(Compiler& compiler, const Node* handler,
                                                        const Nodes& clauses) {
  const auto fallback = handler != nullptr ? build_fallback(compiler, *handler) : Remedy{};
  std::vector<Remedy> remedies;
  for (const Node* clause : clauses) {
    remedies.push_back(ClauseDefinition().build(compiler, *clause, fallback.value_or(Remedy{})));
  }
  if (!fallback) return nullptr;
  return std::make_shared<ErrorHandler>(compiler.route_id(), *fallback, std::move(remedies));
}

}  // namespace caravan
