#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "caravan/extension.h"

namespace caravan::simple {

// A node of a compiled Simple expression.
class Term : public Expression {
 public:
  // The value without a copy where it is already held, and otherwise in `scratch`.
  virtual const Value& peek(const Exchange& exchange, Value& scratch) const {
    return scratch = evaluate(exchange);
  }
  // Writes to the place that the term reads, if it reads one.
  virtual void assign(Exchange& /*exchange*/, const Value& /*value*/) const {}
};

using TermPtr = std::shared_ptr<const Term>;
using Terms = std::vector<TermPtr>;

TermPtr literal(Value value);
TermPtr computed(std::function<Value(const Exchange&)> function);
TermPtr condition(std::function<bool(const Exchange&)> function);
TermPtr term_of(ExpressionPtr expression);
// The parts as one text. A single part keeps its kind.
TermPtr concatenation(Terms parts);

// A few Simple functions, such as setHeader, change the exchange that they are evaluated on.
inline Exchange& writable(const Exchange& exchange) { return const_cast<Exchange&>(exchange); }

// Lends an exchange another body.
class BodySwap {
 public:
  BodySwap(const Exchange& exchange, Value body)
      : place_(writable(exchange).body), saved_(std::exchange(place_, std::move(body))) {}
  BodySwap(const BodySwap&) = delete;
  BodySwap& operator=(const BodySwap&) = delete;
  ~BodySwap() { place_ = std::move(saved_); }

 private:
  Value& place_;
  Value saved_;
};

// The arguments of a function or method, evaluated when they are asked for.
struct Arguments {
  size_t size() const { return terms.size(); }
  Value operator[](size_t index) const { return terms[index]->evaluate(exchange); }
  Bytes text(size_t index, std::string_view absent = "") const;
  int64_t integer(size_t index, int64_t absent = 0) const;

  const Exchange& exchange;
  std::span<const TermPtr> terms;
};

}  // namespace caravan::simple
