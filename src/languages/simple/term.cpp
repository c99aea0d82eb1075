#include "languages/simple/term.h"

namespace caravan::simple {
namespace {

class Literal final : public Term {
 public:
  explicit Literal(Value value) : value_(std::move(value)) {}
  Value evaluate(const Exchange& /*exchange*/) const override { return value_; }
  const Value& peek(const Exchange& /*exchange*/, Value& /*scratch*/) const override {
    return value_;
  }
  const Value* constant() const override { return &value_; }

 private:
  Value value_;
};

class Computed final : public Term {
 public:
  explicit Computed(std::function<Value(const Exchange&)> function)
      : function_(std::move(function)) {}
  Value evaluate(const Exchange& exchange) const override { return function_(exchange); }

 private:
  std::function<Value(const Exchange&)> function_;
};

class Condition final : public Term {
 public:
  explicit Condition(std::function<bool(const Exchange&)> function)
      : function_(std::move(function)) {}
  Value evaluate(const Exchange& exchange) const override { return function_(exchange); }
  bool matches(const Exchange& exchange) const override { return function_(exchange); }

 private:
  std::function<bool(const Exchange&)> function_;
};

}  // namespace

TermPtr literal(Value value) { return std::make_shared<Literal>(std::move(value)); }

TermPtr computed(std::function<Value(const Exchange&)> function) {
  return std::make_shared<Computed>(std::move(function));
}

TermPtr condition(std::function<bool(const Exchange&)> function) {
  return std::make_shared<Condition>(std::move(function));
}

TermPtr term_of(ExpressionPtr expression) {
  if (!expression) return literal({});
  if (const Value* value = expression->constant()) return literal(*value);
  return computed([expression = std::move(expression)](const Exchange& exchange) {
    return expression->evaluate(exchange);
  });
}

TermPtr concatenation(Terms parts) {
  if (parts.size() <= 1) return parts.empty() ? literal("") : parts.front();
  return computed([parts = std::move(parts)](const Exchange& exchange) {
    // The spare buffer is taken, not borrowed, because a part may be a concatenation too.
    thread_local std::string spare;
    std::string text = std::move(spare);
    text.clear();
    Value scratch;
    for (const TermPtr& part : parts) part->peek(exchange, scratch).append_to(text);
    if (text.size() > 4096) return Value(std::move(text));
    spare = std::move(text);
    return Value(std::string_view(spare));
  });
}

Bytes Arguments::text(size_t index, std::string_view absent) const {
  return index < size() ? (*this)[index].to_bytes() : Bytes::fixed(absent);
}

int64_t Arguments::integer(size_t index, int64_t absent) const {
  return index < size() ? (*this)[index].to_integer() : absent;
}

}  // namespace caravan::simple
