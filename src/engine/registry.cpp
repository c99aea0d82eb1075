#include "caravan/registry.h"

#include "caravan/component.h"

namespace caravan {

std::shared_ptr<Processor> make_processor(std::function<void(Exchange&)> function) {
  struct Wrapped final : Processor {
    void process(Exchange& exchange) override { function(exchange); }
    std::function<void(Exchange&)> function;
  };
  auto wrapped = std::make_shared<Wrapped>();
  wrapped->function = std::move(function);
  return wrapped;
}

std::shared_ptr<Expression> make_expression(std::function<Value(const Exchange&)> function) {
  struct Wrapped final : Expression {
    Value evaluate(const Exchange& exchange) const override { return function(exchange); }
    std::function<Value(const Exchange&)> function;
  };
  auto wrapped = std::make_shared<Wrapped>();
  wrapped->function = std::move(function);
  return wrapped;
}

Registry& Registry::processor(std::string name, std::function<void(Exchange&)> function) {
  return bind<Processor>(std::move(name), make_processor(std::move(function)));
}

Registry& Registry::expression(std::string name, std::function<Value(const Exchange&)> function) {
  return bind<Expression>(std::move(name), make_expression(std::move(function)));
}

Registry& Registry::format(std::string name, std::shared_ptr<DataFormat> format) {
  return bind<DataFormat>(std::move(name), std::move(format));
}

Registry& Registry::strategy(std::string name, std::shared_ptr<AggregationStrategy> strategy) {
  return bind<AggregationStrategy>(std::move(name), std::move(strategy));
}

Registry& Registry::add_all(const Registry& other) {
  for (const auto& [name, object] : other.beans_) beans_[name] = object;
  return *this;
}

Registry& Registry::component(std::string scheme, std::shared_ptr<Component> component) {
  return bind<Component>(std::move(scheme), std::move(component));
}

}  // namespace caravan
