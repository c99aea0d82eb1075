// process and bean: a program's own code, by name.

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/native_bean.h"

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

}  // namespace

void add_process(Catalog& catalog) {
  catalog.steps.add<ProcessDefinition>("process", "Runs a native processor.");
  catalog.steps.add<ProcessDefinition>("bean", "Runs a native processor.");
}

}  // namespace caravan
