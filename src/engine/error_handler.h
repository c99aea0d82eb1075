#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/log.h"
#include "caravan/extension.h"
#include "engine/step.h"

namespace caravan {

struct RedeliveryPolicy {
  // Whether attempt number `count`, from 1, is allowed.
  bool allows(int count) const { return maximum < 0 || count <= maximum; }
  Duration delay_before(int count) const;

  int maximum = 0;
  Duration delay = 1s;
  Duration maximum_delay = 60s;
  bool exponential = false;
  double multiplier = 2;
  bool avoids_collisions = false;
  double collision_factor = 0.15;
  std::vector<std::pair<int, Duration>> pattern;  // From which attempt each delay applies.
  bool logs_attempts = true;
  log::Level attempt_level = log::Level::debug;
  bool logs_handled = false;
};

// What happens to an error: an onException clause, or the error handler's own way.
struct Remedy {
  std::vector<std::string> classes;
  ExpressionPtr when;
  ExpressionPtr retry_while;
  ExpressionPtr handled;
  ExpressionPtr continued;
  RedeliveryPolicy redelivery;
  std::shared_ptr<Processor> on_error;
  std::shared_ptr<Processor> on_redelivery;
  std::shared_ptr<Processor> on_giving_up;
  StepPtr steps;
  bool uses_original_message = false;
  bool uses_original_body = false;
};

// A route's error handling. The fallback's steps, if it has any, are a dead letter channel.
class ErrorHandler {
 public:
  // Of clauses that match equally well, the first wins.
  explicit ErrorHandler(std::string route, Remedy fallback = {}, std::vector<Remedy> clauses = {});

  bool may_catch() const { return redelivers_ || fallback_.steps || !clauses_.empty(); }
  bool may_continue() const;
  bool redelivers() const { return redelivers_; }

  // `sink` says that the step sends to an endpoint.
  bool may_retry(const Exchange& exchange, bool sink) const;
  // Runs `step` again until it succeeds or no attempt is left, each time from `before` if given.
  Task<> retry(Exchange& exchange, Step& step, const std::string& endpoint,
               const Exchange* before) const;
  // Gives up on the step, and applies the remedy. Leaves the exchange handled, continuing or
  // failed.
  Task<> conclude(Exchange& exchange, const std::string& endpoint) const;

 private:
  const Remedy& choose(const Exchange& exchange) const;
  bool waits_out(const Exchange& exchange, const Remedy& remedy) const;

  std::string route_;
  Remedy fallback_;
  std::vector<Remedy> clauses_;
  bool redelivers_ = false;
};

// Whether the error or one of its causes is of one of these Java classes.
bool is_any_of(const Error& error, const std::vector<std::string>& classes);

// Moves the exchange's error to `caught`, as doCatch and onException see it.
void catch_error(Exchange& exchange);

}  // namespace caravan
