#include "engine/expressions.h"

#include <cmath>

#include "base/text.h"

namespace caravan {
namespace {

class Constant final : public Expression {
 public:
  explicit Constant(Value value) : value_(std::move(value)) {}
  Value evaluate(const Exchange& /*exchange*/) const override { return value_; }
  const Value* constant() const override { return &value_; }

 private:
  Value value_;
};

}  // namespace

bool holds(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::null:
      return false;
    case Value::Kind::boolean:
      return value.to_bool();
    case Value::Kind::real:
      return !std::isnan(value.to_real());
    case Value::Kind::text:
      return !trim(value.view()).empty() && !equals_ignoring_case(trim(value.view()), "false");
    case Value::Kind::list: {
      Value first;
      return value.items()->next(first);
    }
    case Value::Kind::map:
      return !value.to_map().empty();
    default:
      return true;
  }
}

bool Expression::matches(const Exchange& exchange) const { return holds(evaluate(exchange)); }

ExpressionPtr constant_expression(Value value) {
  return std::make_shared<Constant>(std::move(value));
}

}  // namespace caravan
