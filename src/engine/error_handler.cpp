#include "engine/error_handler.h"

#include <algorithm>
#include <cmath>

#include "engine/java_types.h"
#include "engine/pipeline.h"
#include "flow/backoff.h"
#include "io/timer.h"

namespace caravan {
namespace {

constexpr std::string_view redelivered_header = "CamelRedelivered";
constexpr std::string_view counter_header = "CamelRedeliveryCounter";
constexpr std::string_view maximum_header = "CamelRedeliveryMaxCounter";

void mark_redelivery(Exchange& exchange, int count, const RedeliveryPolicy& policy) {
  exchange.headers.set(counter_header, count);
  exchange.headers.set(redelivered_header, count > 0);
  if (policy.maximum > 0) exchange.headers.set(maximum_header, policy.maximum);
}

// A condition that itself fails does not hold, so that the first error is the one reported.
bool holds_for(const ExpressionPtr& condition, const Exchange& exchange) {
  try {
    return condition && condition->matches(exchange);
  } catch (...) {
    log::warn("errors", "an onException condition failed: {}", Error::current().describe());
    return false;
  }
}

void notify(const std::shared_ptr<Processor>& processor, Exchange& exchange) {
  try {
    if (processor) processor->process(exchange);
  } catch (...) {
    exchange.fail(Error::current());
  }
}

}  // namespace

Duration RedeliveryPolicy::delay_before(int count) const {
  if (!pattern.empty()) {
    Duration chosen = 0ms;
    for (const auto& [from, length] : pattern) chosen = count >= from ? length : chosen;
    return chosen;
  }
  auto length = static_cast<double>(delay.count());
  if (exponential) length *= std::pow(multiplier, std::min(count - 1, 100));
  if (avoids_collisions) {
    length *= 1 + collision_factor * (static_cast<double>(random_number() % 2001) / 1000 - 1);
  }
  const Duration longest = maximum_delay > 0ms ? maximum_delay : 24h;
  return Duration(std::llround(std::min(length, static_cast<double>(longest.count()))));
}

bool is_any_of(const Error& error, const std::vector<std::string>& classes) {
  const auto is_ancestor = [&](const std::string& caught) {
    return exception_distance(error.java_class(), caught).has_value();
  };
  return std::ranges::any_of(classes, is_ancestor) ||
         (error.cause() != nullptr && is_any_of(*error.cause(), classes));
}

void catch_error(Exchange& exchange) {
  exchange.caught = std::exchange(exchange.error, nullptr);
  exchange.properties.set("CamelExceptionCaught",
                          exchange.caught->java_class() + ": " + exchange.caught->message());
  exchange.progress.exhausted = exchange.progress.parked = false;
}

ErrorHandler::ErrorHandler(std::string route, Remedy fallback, std::vector<Remedy> clauses)
    : route_(std::move(route)), fallback_(std::move(fallback)), clauses_(std::move(clauses)) {
  const auto redelivers = [](const Remedy& remedy) {
    return remedy.redelivery.maximum != 0 || remedy.retry_while;
  };
  redelivers_ = redelivers(fallback_) || std::ranges::any_of(clauses_, redelivers);
}

bool ErrorHandler::may_continue() const {
  return std::ranges::any_of(clauses_,
                             [](const Remedy& clause) { return clause.continued != nullptr; });
}

// The closest class wins; of equally close ones, that which matches the innermost cause.
const Remedy& ErrorHandler::choose(const Exchange& exchange) const {
  const Remedy* best = &fallback_;
  std::optional<std::pair<int, int>> best_rank;
  for (const Remedy& clause : clauses_) {
    int depth = 0;
    for (const Error* cause = exchange.error.get(); cause != nullptr;
         cause = cause->cause(), ++depth) {
      for (const std::string& caught : clause.classes) {
        const auto distance = exception_distance(cause->java_class(), caught);
        if (!distance || (best_rank && std::pair(*distance, -depth) >= *best_rank)) continue;
        if (clause.when && !holds_for(clause.when, exchange)) continue;
        best = &clause;
        best_rank = {*distance, -depth};
      }
    }
  }
  return *best;
}

// An outage is not the message's fault, so unless someone is there to hear of it, it is waited out.
bool ErrorHandler::waits_out(const Exchange& exchange, const Remedy& remedy) const {
  return exchange.error->code() == Code::unavailable && &remedy == &fallback_ && !fallback_.steps &&
         exchange.pattern == Pattern::in_only && !exchange.progress.guarded;
}

bool ErrorHandler::may_retry(const Exchange& exchange, bool sink) const {
  if (exchange.error->code() == Code::stopped) return false;
  return redelivers_ || (sink && waits_out(exchange, choose(exchange)));
}

Task<> ErrorHandler::retry(Exchange& exchange, Step& step, const std::string& endpoint,
                           const Exchange* before) const {
  Backoff backoff;
  bool tried_at_once = false;
  int count = 0;
  while (exchange.error && !exchange.progress.exhausted &&
         exchange.error->code() != Code::stopped) {
    const Remedy& remedy = choose(exchange);
    const RedeliveryPolicy& policy = remedy.redelivery;
    exchange.caught = exchange.error;
    if (redelivers_) mark_redelivery(exchange, count + 1, policy);
    const bool again =
        remedy.retry_while ? holds_for(remedy.retry_while, exchange) : policy.allows(count + 1);

    if (again) {
      notify(remedy.on_error, exchange);
      ++count;
      if (policy.logs_attempts) {
        log::write(policy.attempt_level, route_,
                   fmt::format("redelivery {} after: {}", count, exchange.error->describe()));
      }
      co_await sleep(policy.delay_before(count));
    } else if (!endpoint.empty() && waits_out(exchange, remedy)) {
      // Those queued behind the first to meet an outage usually find it over, so they try at once.
      if (std::exchange(tried_at_once, true)) {
        const Duration pause = backoff.next();
        log::warn(route_, "{} is unavailable, trying again in {}: {}", endpoint,
                  format_duration(pause), exchange.error->message());
        co_await sleep(pause);
      }
    } else {
      if (redelivers_) mark_redelivery(exchange, count, policy);
      co_return;
    }

    exchange.error = nullptr;
    if (before != nullptr) {
      exchange.body = before->body;
      exchange.headers = before->headers;
    }
    if (again) {
      mark_redelivery(exchange, count, policy);
      notify(remedy.on_redelivery, exchange);
    }
    if (!exchange.error) co_await run_step(step, exchange);
  }
}

Task<> ErrorHandler::conclude(Exchange& exchange, const std::string& endpoint) const {
  const Remedy& remedy = choose(exchange);
  if (!may_catch() || exchange.error->code() == Code::stopped) {
    exchange.progress.exhausted = true;
    co_return;
  }
  notify(remedy.on_error, exchange);
  catch_error(exchange);
  const std::shared_ptr<const Error> original = exchange.caught;
  const bool dead_letters = fallback_.steps && (&remedy == &fallback_ || !remedy.steps);
  const bool continues = holds_for(remedy.continued, exchange);
  const bool handled = continues || dead_letters || holds_for(remedy.handled, exchange);

  if (handled) {
    for (const auto header : {redelivered_header, counter_header, maximum_header})
      exchange.headers.erase(header);
    if (remedy.redelivery.logs_handled) log::error(route_, "handled: {}", original->describe());
  } else if (exchange.headers.find(counter_header) == nullptr) {
    mark_redelivery(exchange, 0, remedy.redelivery);
  }
  if (!endpoint.empty()) exchange.properties.set("CamelFailureEndpoint", endpoint);
  exchange.properties.set("CamelFailureRouteId", route_);

  const StepPtr steps = remedy.steps ? remedy.steps : continues ? nullptr : fallback_.steps;
  if (steps) {
    if (remedy.uses_original_message || remedy.uses_original_body)
      exchange.body = exchange.progress.unit->original_body;
    if (remedy.uses_original_message) exchange.headers = exchange.progress.unit->original_headers;
    notify(remedy.on_giving_up, exchange);
    // These steps may call the very route that failed, so they must not queue behind this exchange.
    const void* order = std::exchange(exchange.progress.order, nullptr);
    co_await run_step(*steps, exchange);
    exchange.progress.order = order;
  }

  if (exchange.error) {
    // Swallowing a failure of the handler itself would lose the message.
    if (exchange.error->cause() == nullptr) exchange.fail(exchange.error->caused_by(*original));
  } else if (!handled) {
    exchange.error = original;
  } else if (!continues) {
    exchange.progress.state = detail::Progress::State::handled;
  }
  exchange.progress.exhausted = exchange.error != nullptr;
}

}  // namespace caravan
