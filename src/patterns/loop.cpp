#include "io/loop.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plan.h"

namespace caravan {
namespace {

struct Repeat final : Step {
  Task<> process(Exchange& exchange) override {
    const int64_t size = conditional ? 0 : expression->evaluate(exchange).to_integer();
    if (!conditional) exchange.properties.set(Bytes::fixed("CamelLoopSize"), size);
    const std::optional<Exchange> original = copies ? std::optional(exchange) : std::nullopt;
    for (int64_t index = 0;
         exchange.continues() && (conditional ? expression->matches(exchange) : index < size);
         ++index) {
      if (index % 512 == 511) co_await breathe();
      if (original) exchange = *original;
      exchange.properties.set(Bytes::fixed("CamelLoopIndex"), index);
      co_await steps->process(exchange);
    }
  }

  ExpressionPtr expression;
  bool conditional = false;
  bool copies = false;
  StepPtr steps;
};

struct LoopDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.expression(expression, "How many times, or with doWhile the condition.");
    table.add("doWhile", loop->conditional, "Repeat for as long as the expression holds.");
    table.add("copy", loop->copies, "Start each round from the message as it arrived.");
    table.steps(steps, "What to repeat. CamelLoopIndex counts from 0.");
    table.ignore("breakOnShutdown");
  }
  StepPtr build(Compiler& compiler) override {
    loop->expression =
        loop->conditional ? compiler.predicate(expression) : compiler.expression(expression);
    loop->steps = compiler.steps(steps);
    compiler.plan().waits = true;
    compiler.plan().obstacle = "it has a loop";
    return loop;
  }
  std::shared_ptr<Repeat> loop = std::make_shared<Repeat>();
  const Node* expression = nullptr;
  Nodes steps;
};

}  // namespace

void add_loop(Catalog& catalog) { catalog.steps.add<LoopDefinition>("loop", "Repeats its steps."); }

}  // namespace caravan
