#pragma once

#include <utility>

#include "caravan/extension.h"

namespace caravan {

// Camel's reading of a lone value as a condition. Zero holds.
bool holds(const Value& value);

ExpressionPtr constant_expression(Value value);

// Wraps `Value function(const Exchange&)`.
template <class Function>
ExpressionPtr expression_from(Function function) {
  struct Wrapped final : Expression {
    explicit Wrapped(Function function) : function(std::move(function)) {}
    Value evaluate(const Exchange& exchange) const override { return function(exchange); }
    Function function;
  };
  return ExpressionPtr(static_cast<const Expression*>(new Wrapped(std::move(function))));
}

}  // namespace caravan
