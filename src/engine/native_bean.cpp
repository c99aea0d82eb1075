#include "engine/native_bean.h"

#include "engine/plain_step.h"
#include "engine/plan.h"

namespace caravan {

StepPtr native_bean_step(Compiler& compiler, const std::string& name, const std::string& method) {
  std::string found = name + "." + method.substr(0, method.find('('));
  if (method.empty() || !compiler.any_bean(found, false).has_value()) found = name;
  compiler.plan().waits = false;
  compiler.plan().uses = {"the bean " + found};

  const std::any bean = compiler.any_bean(found, false);
  if (const auto* expression = std::any_cast<std::shared_ptr<Expression>>(&bean)) {
    return step_from(
        [body = *expression](Exchange& exchange) { exchange.body = body->evaluate(exchange); });
  }
  return step_from([processor = compiler.bean<Processor>(found, "a processor")](
                       Exchange& exchange) { processor->process(exchange); });
}

}  // namespace caravan
