#include "engine/catalog.h"
#include "engine/native_bean.h"

namespace caravan {
namespace {

struct BeanEndpoint final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("beanName", name, "A registered processor or expression.").required().shorthand();
    table.add("method", method, "Looks for a bean named NAME.METHOD first.");
    table.ignore("scope");
  }
  StepPtr producer(Compiler& compiler) override { return native_bean_step(compiler, name, method); }
  std::string name;
  std::string method;
};

}  // namespace

void add_bean_component(Catalog& catalog) {
  catalog.components.add<BeanEndpoint>("bean", "Runs a native processor.");
}

}  // namespace caravan
