#include <algorithm>
#include <deque>

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/error_handler.h"
#include "engine/pipeline.h"
#include "engine/plan.h"
#include "io/timer.h"

namespace caravan {
namespace {

// Resilience4j's count-based circuit, with its defaults.
struct Circuit final : Definition {
  enum class State : uint8_t { closed, open, half_open };

  void describe(OptionTable& table) override {
    table.add("failureRateThreshold", threshold,
              "The percentage of failures that opens the circuit.");
    table.add("slidingWindowSize", window, "Of how many calls.").at_least(1);
    table.add("minimumNumberOfCalls", least_calls, "How many there must have been.").at_least(1);
    table.add("waitDurationInOpenState", open_seconds, "Seconds before it is tried again.")
        .at_least(0);
    table
        .add("permittedNumberOfCallsInHalfOpenState", trial_calls, "How many calls that trial has.")
        .at_least(1);
    table.add("timeoutEnabled", times_out, "Fail a call that takes too long.");
    table.add("timeoutDuration", timeout, "How long that is.").at_least(1);
    table.ignore(
        "throwExceptionWhenHalfOpenOrOpenState automaticTransitionFromOpenToHalfOpenEnabled "
        "writableStackTraceEnabled timeoutCancelRunningFuture timeoutExecutorService "
        "micrometerEnabled");
  }

  bool admits() {
    if (state == State::open && Clock::now() >= reopens) state = State::half_open;
    return state != State::open;
  }

  void record(bool failed) {
    if (state == State::open) return;
    failures.push_back(failed);
    if (std::ssize(failures) > window) failures.pop_front();
    if (std::ssize(failures) <
        std::min(state == State::half_open ? trial_calls : least_calls, window))
      return;
    const bool opens = 100.0 * static_cast<double>(std::ranges::count(failures, true)) >=
                       threshold * static_cast<double>(failures.size());
    if (opens || state == State::half_open) failures.clear();
    state = opens ? State::open : State::closed;
    reopens = Clock::now() + open_seconds * 1s;
  }

  double threshold = 50;
  int window = 100;
  int least_calls = 100;
  int open_seconds = 60;
  int trial_calls = 10;
  bool times_out = false;
  Duration timeout = 1s;

  State state = State::closed;
  std::deque<bool> failures;
  Clock::time_point reopens;
};

struct CircuitBreaker final : Step {
  Task<> process(Exchange& exchange) override {
    const bool admitted = circuit.admits();
    Exchange tried = exchange;
    if (admitted) {
      tried.progress.guarded = true;
      Task<> work = run_step(*steps, tried);
      if (circuit.times_out && !co_await ends_within(work, circuit.timeout)) {
        work = {};
        tried.fail(Error(Code::timeout, "the circuit breaker's timeout passed"));
      }
      co_await work;
      tried.progress.guarded = exchange.progress.guarded;
      circuit.record(tried.error != nullptr);
    } else {
      tried.fail(Error(Code::bad_message, "the circuit is open")
                     .as("io.github.resilience4j.circuitbreaker.CallNotPermittedException"));
    }

    const bool falls_back = tried.error && fallback && tried.error->code() != Code::stopped;
    tried.error ? exchange.fail(*tried.error) : void(exchange = std::move(tried));
    exchange.properties.set(Bytes::fixed("CamelCircuitBreakerResponseSuccessfulExecution"),
                            !exchange.error);
    exchange.properties.set(Bytes::fixed("CamelCircuitBreakerResponseFromFallback"), falls_back);
    exchange.properties.set(Bytes::fixed("CamelCircuitBreakerResponseShortCircuited"),
                            exchange.error != nullptr);
    if (!falls_back) co_return;
    catch_error(exchange);
    co_await fallback->process(exchange);
  }

  Circuit circuit;
  StepPtr steps;
  StepPtr fallback;
};

struct FallbackDefinition final : Definition {
  void describe(OptionTable& table) override { table.steps(steps, "What to do instead."); }
  Nodes steps;
};

struct CircuitBreakerDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.steps(steps, "What to protect. Error handlers do not apply inside.");
    table.add("onFallback", fallback, "Steps for when those fail, or the circuit is open.");
    table.add("resilience4jConfiguration", configuration,
              "Takes failureRateThreshold, slidingWindowSize, minimumNumberOfCalls, "
              "waitDurationInOpenState, "
              "permittedNumberOfCallsInHalfOpenState, timeoutEnabled and timeoutDuration.");
    table.ignore("inheritErrorHandler");
  }

  StepPtr build(Compiler& compiler) override {
    auto breaker = std::make_shared<CircuitBreaker>();
    if (configuration != nullptr) compiler.bind(breaker->circuit, *configuration);
    breaker->steps = compiler.unhandled_steps(steps);
    if (fallback != nullptr) {
      FallbackDefinition block;
      compiler.bind(block, *fallback);
      breaker->fallback = compiler.unhandled_steps(block.steps);
    }
    compiler.plan().obstacle = "a circuit breaker counts its failures";
    return breaker;
  }

  Nodes steps;
  const Node* fallback = nullptr;
  const Node* configuration = nullptr;
};

}  // namespace

void add_circuit_breaker(Catalog& catalog) {
  catalog.steps.add<CircuitBreakerDefinition>("circuitBreaker",
                                              "Stops calling steps that keep failing.");
}

}  // namespace caravan
