// Steps that fail a message on purpose: validate and rollback.

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plain_step.h"

namespace caravan {
namespace {

struct ValidateDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.expression(condition, "What must hold.");
    table.needs_java("predicateExceptionFactory");
  }
  StepPtr build(Compiler& compiler) override {
    return step_from([valid = compiler.predicate(condition)](Exchange& exchange) {
      if (valid->matches(exchange)) return;
      exchange.fail(Error(Code::bad_message, "Validation failed")
                        .as("org.apache.camel.support.processor.PredicateValidationException"));
    });
  }
  const Node* condition = nullptr;
};

struct RollbackDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("message", message, "The error's text.").shorthand();
    table.ignore("markRollbackOnly markRollbackOnlyLast");
  }
  StepPtr build(Compiler& /*compiler*/) override {
    return step_from([text = message](Exchange& exchange) {
      exchange.fail(
          Error(Code::bad_message, text).as("org.apache.camel.RollbackExchangeException"));
      exchange.progress.exhausted = true;
    });
  }
  std::string message = "Intended rollback";
};

}  // namespace

void add_validate(Catalog& catalog) {
  catalog.steps.add<ValidateDefinition>("validate",
                                        "Fails a message for which a condition does not hold.");
  catalog.steps.add<RollbackDefinition>(
      "rollback", "Fails the message, past any error handler, so that its source takes it back.");
}

}  // namespace caravan
