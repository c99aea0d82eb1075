#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <type_traits>

#include "caravan/extension.h"

namespace caravan {

class Component;

std::shared_ptr<Processor> make_processor(std::function<void(Exchange&)> function);
std::shared_ptr<Expression> make_expression(std::function<Value(const Exchange&)> function);

// A program's own objects, which routes refer to as beans. One registered here takes the place of
// a route file's bean of the same name, which is how a Java bean is replaced.
class Registry {
 public:
  // Routes find `object` by its name and by the interface T.
  template <class T>
  Registry& bind(std::string name, std::type_identity_t<std::shared_ptr<T>> object) {
    beans_[std::move(name)] = std::move(object);
    return *this;
  }

  // For `process`, `bean` and `to: bean:NAME`.
  Registry& processor(std::string name, std::function<void(Exchange&)> function);
  // For the `ref` and `method` languages, and `${bean:NAME}`.
  Registry& expression(std::string name, std::function<Value(const Exchange&)> function);
  // For `marshal: {custom: NAME}`.
  Registry& format(std::string name, std::shared_ptr<DataFormat> format);
  Registry& strategy(std::string name, std::shared_ptr<AggregationStrategy> strategy);
  Registry& component(std::string scheme, std::shared_ptr<Component> component);

  Registry& add_all(const Registry& other);

  // Each holds a shared_ptr to its interface.
  const std::map<std::string, std::any, std::less<>>& beans() const { return beans_; }

 private:
  std::map<std::string, std::any, std::less<>> beans_;
};

}  // namespace caravan
