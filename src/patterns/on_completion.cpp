// The loader gives each onCompletion the steps of its route, as `around`.

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/error_handler.h"
#include "engine/pipeline.h"

namespace caravan {
namespace {

struct OnCompletion final : Step {
  enum class Mode : uint8_t { after_consumer, before_consumer };

  Task<> process(Exchange& exchange) override {
    co_await run_step(*around, exchange);
    const bool failed = exchange.error != nullptr;
    if ((failed ? on_success : on_failure) || (failed && exchange.error->code() == Code::stopped))
      co_return;

    Exchange ending = exchange;
    ending.progress.state = detail::Progress::State::running;
    if (failed) catch_error(ending);
    if (uses_original) ending.body = exchange.progress.unit->original_body;
    if (uses_original) ending.headers = exchange.progress.unit->original_headers;
    if (when && !when->matches(ending)) co_return;
    co_await run_step(*steps, ending);
    if (ending.error) log::error("onCompletion", "{}", ending.error->describe());
    if (ending.error || mode == Mode::after_consumer) co_return;
    exchange.body = std::move(ending.body);
    exchange.headers = std::move(ending.headers);
  }

  StepPtr around;
  StepPtr steps;
  ExpressionPtr when;
  Mode mode = Mode::after_consumer;
  bool on_success = false;
  bool on_failure = false;
  bool uses_original = false;
};

struct OnCompletionDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.steps(steps, "What to do when the route has ended.");
    table.add("onCompleteOnly", step->on_success, "Only if it succeeded.");
    table.add("onFailureOnly", step->on_failure, "Only if it failed.");
    table.add("onWhen", when, "Only if this holds.");
    table.add("mode", step->mode, {"AfterConsumer", "BeforeConsumer"},
              "With BeforeConsumer the steps can change the reply.");
    table.add("useOriginalMessage", step->uses_original,
              "Give the steps the message as it arrived.");
    table.add("around", around, "The steps whose end is meant; by default all of the route's.");
    table.ignore("parallelProcessing executorService");
  }
  StepPtr build(Compiler& compiler) override {
    if (around == nullptr)
      throw Error(Code::bad_config,
                  "onCompletion must stand directly in a route, or before the routes");
    Nodes inner;
    for (const Node& child : around->children) inner.push_back(&child);
    step->around = compiler.steps(inner);
    step->when = compiler.predicate(when);
    step->steps = compiler.unhandled_steps(steps);
    return step;
  }
  std::shared_ptr<OnCompletion> step = std::make_shared<OnCompletion>();
  Nodes steps;
  const Node* when = nullptr;
  const Node* around = nullptr;
};

}  // namespace

void add_on_completion(Catalog& catalog) {
  catalog.steps.add<OnCompletionDefinition>("onCompletion",
                                            "Runs its steps when the route has ended.");
}

}  // namespace caravan
