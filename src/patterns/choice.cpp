// choice, and filter, which is a choice with one branch.

#include "base/error.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plan.h"

namespace caravan {
namespace {

struct Branch {
  ExpressionPtr condition;  // Null for `otherwise`.
  StepPtr steps;
};

class Choice final : public Step {
 public:
  explicit Choice(std::vector<Branch> branches) : branches_(std::move(branches)) {}

  Task<> process(Exchange& exchange) override {
    for (const Branch& branch : branches_) {
      if (!branch.condition || branch.condition->matches(exchange))
        return branch.steps->process(exchange);
    }
    return {};
  }
  bool ends_with_write() const override { return true; }

 private:
  std::vector<Branch> branches_;
};

struct BranchDefinition final : Definition {
  void describe(OptionTable& table) override {
    if (conditional) table.expression(condition, "When to take this branch.");
    table.steps(steps, "The branch.");
  }
  bool conditional = true;
  const Node* condition = nullptr;
  Nodes steps;
};

struct ChoiceDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("when", whens, "Each has a condition and steps. The first that holds is taken.");
    table.add("otherwise", otherwise, "The steps for when none holds.");
    table.add("precondition", at_load, "Choose once, at load.");
  }

  StepPtr build(Compiler& compiler) override {
    if (otherwise != nullptr) whens.push_back(otherwise);
    if (whens.empty()) throw Error(Code::bad_config, "choice needs a `when`");
    std::vector<Branch> branches;
    for (const Node* node : whens) {
      BranchDefinition branch;
      branch.conditional = node != otherwise;
      compiler.bind(branch, *node);
      const ExpressionPtr condition = compiler.predicate(branch.condition);
      if (node->text_of("disabled") == "true" || (at_load && condition && !condition->matches({})))
        continue;
      if (at_load) return compiler.steps(branch.steps);
      branches.push_back({condition, compiler.steps(branch.steps)});
    }
    compiler.plan().branches = true;
    return std::make_shared<Choice>(std::move(branches));
  }

  Nodes whens;
  const Node* otherwise = nullptr;
  bool at_load = false;
};

// Records its verdict in a property.
struct RecordedCondition final : Step {
  Task<> process(Exchange& exchange) override {
    const bool matches = branch.condition->matches(exchange);
    exchange.properties.set(property, matches);
    return matches ? branch.steps->process(exchange) : Task<>();
  }
  Branch branch;
  Bytes property;
};

struct FilterDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.expression(condition, "Which messages take the steps. The others skip them.");
    table.add("statusPropertyName", property, "A property to hold whether the message matched.");
    table.steps(steps, "What happens to those that match.");
  }

  StepPtr build(Compiler& compiler) override {
    const Branch branch{compiler.predicate(condition), compiler.steps(steps)};
    if (property.empty()) return std::make_shared<Choice>(std::vector{branch});
    auto recorded = std::make_shared<RecordedCondition>();
    recorded->branch = branch;
    recorded->property = Bytes(property);
    return recorded;
  }

  const Node* condition = nullptr;
  std::string property;
  Nodes steps;
};

}  // namespace

void add_choice(Catalog& catalog) {
  catalog.steps.add<ChoiceDefinition>("choice", "Routes by content.");
  catalog.steps.add<FilterDefinition>("filter", "Runs its steps only for messages that match.");
}

}  // namespace caravan
