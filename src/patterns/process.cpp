// process and bean: a program's own code, by name.

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/native_bean.h"
#include "engine/plain_step.h"

namespace caravan {
namespace {

struct ProcessDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table
        .add("ref", ref,
             "The name of a registered processor, or of an expression that gives the new body.")
        .shorthand();
    table.add("method", method, "Looks for a bean named REF.METHOD first.");
    table.add("beanType", type,
              "A Java class; a native bean registered under that name stands in.");
    table.ignore("scope");
  }
  StepPtr build(Compiler& compiler) override {
    if (ref.empty() && type.empty())
      throw Error(Code::bad_config, compiler.node().name + " needs 'ref'");
    return native_bean_step(compiler, ref.empty() ? type : ref, method);
  }
  std::string ref;
  std::string method;
  std::string type;
};

struct ScriptDefinition final : StepDefinition {
  void describe(OptionTable& table) override { table.expression(script, "Its value is not used."); }
  StepPtr build(Compiler& compiler) override {
    return step_from([expression = compiler.expression(script)](Exchange& exchange) {
      expression->evaluate(exchange);
    });
  }
  const Node* script = nullptr;
};

}  // namespace

void add_process(Catalog& catalog) {
  catalog.steps.add<ScriptDefinition>("script",
                                      "Evaluates an expression, and leaves the body as it is.");
  catalog.steps.add<ProcessDefinition>("process", "Runs a native processor.");
  catalog.steps.add<ProcessDefinition>("bean", "Runs a native processor.");
}

}  // namespace caravan
