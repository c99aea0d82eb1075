#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/error_handler.h"
#include "engine/pipeline.h"

namespace caravan {
namespace {

struct Catch {
  bool matches(const Exchange& exchange) const {
    return is_any_of(*exchange.error, classes) && (!when || when->matches(exchange));
  }

  std::vector<std::string> classes;
  ExpressionPtr when;
  StepPtr steps;
};

struct DoTry final : Step {
  Task<> process(Exchange& exchange) override {
    const bool was_guarded = std::exchange(exchange.progress.guarded, true);
    co_await run_step(*steps, exchange);
    exchange.progress.guarded = was_guarded;
    if (exchange.error && exchange.error->code() == Code::stopped) co_return;

    for (const Catch& clause : catches) {
      if (!exchange.error || !clause.matches(exchange)) continue;
      catch_error(exchange);
      co_await run_step(*clause.steps, exchange);
      break;
    }
    if (!finally) co_return;

    // These steps run however the others ended, and then that ending stands.
    const detail::Progress ending = exchange.progress;
    const auto failure = exchange.error;
    if (failure) catch_error(exchange);
    exchange.progress.state = detail::Progress::State::running;
    co_await run_step(*finally, exchange);
    if (exchange.error) co_return;
    exchange.error = failure;
    if (exchange.continues() || failure) {
      exchange.progress.state = ending.state;
      exchange.progress.exhausted = ending.exhausted;
    }
  }

  StepPtr steps;
  std::vector<Catch> catches;
  StepPtr finally;
};

struct BlockDefinition final : Definition {
  void describe(OptionTable& table) override {
    if (catches) {
      table.add("exception", classes, "The Java classes of the errors to catch.").required();
      table.add("onWhen", when, "Catch only if this holds.");
    }
    table.steps(steps, "What to do.");
  }
  bool catches = false;
  std::vector<std::string> classes;
  const Node* when = nullptr;
  Nodes steps;
};

struct DoTryDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.steps(steps, "What to try. Error handlers and onException do not apply inside.");
    table.add("doCatch", catches,
              "Each has `exception`, `steps` and maybe `onWhen`. The first that matches runs.");
    table.add("doFinally", finally, "Steps that run in any case.");
  }

  StepPtr build(Compiler& compiler) override {
    auto built = std::make_shared<DoTry>();
    built->steps = compiler.unhandled_steps(steps);
    for (const Node* node : catches) {
      BlockDefinition block;
      block.catches = true;
      compiler.bind(block, *node);
      built->catches.push_back(
          {block.classes, compiler.predicate(block.when), compiler.unhandled_steps(block.steps)});
    }
    if (finally != nullptr) {
      BlockDefinition block;
      compiler.bind(block, *finally);
      built->finally = compiler.unhandled_steps(block.steps);
    }
    if (catches.empty() && finally == nullptr)
      throw Error(Code::bad_config, "doTry needs a doCatch or a doFinally");
    return built;
  }

  Nodes steps;
  Nodes catches;
  const Node* finally = nullptr;
};

}  // namespace

void add_do_try(Catalog& catalog) {
  catalog.steps.add<DoTryDefinition>("doTry", "Catches the errors of its steps.");
}

}  // namespace caravan
