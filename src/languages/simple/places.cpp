#include "languages/simple/places.h"

#include "engine/compiler.h"
#include "engine/variable.h"

namespace caravan::simple {
namespace {

// A term whose value is always held somewhere.
class Place : public Term {
 public:
  Value evaluate(const Exchange& exchange) const final {
    Value unused;
    return peek(exchange, unused);
  }
};

class Body final : public Place {
 public:
  const Value& peek(const Exchange& exchange, Value& /*scratch*/) const override {
    return exchange.body;
  }
  void assign(Exchange& exchange, const Value& value) const override { exchange.body = value; }
};

class Entry final : public Place {
 public:
  Entry(Map Exchange::* map, TermPtr name) : map_(map), name_(std::move(name)) {
    if (const Value* known = name_->constant()) key_ = known->to_bytes();
  }

  const Value& peek(const Exchange& exchange, Value& /*scratch*/) const override {
    return key_.empty() ? (exchange.*map_)[key(exchange)] : (exchange.*map_)[key_];
  }
  void assign(Exchange& exchange, const Value& value) const override {
    if (value.is_null()) {
      (exchange.*map_).erase(key(exchange));
    } else {
      (exchange.*map_).set(key(exchange), value);
    }
  }

 private:
  Bytes key(const Exchange& exchange) const { return name_->evaluate(exchange).to_bytes(); }

  Map Exchange::* map_;
  TermPtr name_;
  Bytes key_;
};

class NamedVariable final : public Place {
 public:
  NamedVariable(Compiler& compiler, std::string_view name) : variable_(compiler, name) {}
  const Value& peek(const Exchange& exchange, Value& /*scratch*/) const override {
    return variable_.get(exchange);
  }
  void assign(Exchange& exchange, const Value& value) const override {
    variable_.set(exchange, value);
  }

 private:
  Variable variable_;
};

}  // namespace

TermPtr body() { return std::make_shared<Body>(); }

TermPtr header(const TermPtr& name) { return std::make_shared<Entry>(&Exchange::headers, name); }

TermPtr property(const TermPtr& name) {
  if (name->constant() != nullptr && name->constant()->view() == caught_property) {
    return std::make_shared<Failure>(true, 0);
  }
  return std::make_shared<Entry>(&Exchange::properties, name);
}

TermPtr variable(Compiler& compiler, const TermPtr& name) {
  if (name->constant() == nullptr) return std::make_shared<Entry>(&Exchange::variables, name);
  const std::string known = name->constant()->to_string();
  if (known.starts_with("header:")) return std::make_shared<Entry>(&Exchange::variables, name);
  return std::make_shared<NamedVariable>(compiler, known);
}

TermPtr bean(Compiler& compiler, std::string_view call) {
  constexpr std::string_view query = "?method=";
  std::string name(call.substr(0, call.find('(')));
  size_t method = name.find(query);
  if (method != std::string::npos) {
    name.replace(method, query.size(), ".");
  } else if (method = name.find("::"); method != std::string::npos) {
    name.replace(method, 2, ".");
  } else if (!name.starts_with('#')) {
    method = name.find('.');
  }
  if (!compiler.any_bean(name, false).has_value()) name = name.substr(0, method);
  return term_of(compiler.bean<Expression>(name, "an expression"));
}

const Error* Failure::find(const Exchange& exchange) const {
  const Error* found = (exchange.error && !caught_only_ ? exchange.error : exchange.caught).get();
  for (int i = 0; i < depth_ && found != nullptr; ++i) found = found->cause();
  return found;
}

Value Failure::evaluate(const Exchange& exchange) const {
  const Error* found = find(exchange);
  if (found == nullptr) return {};
  return found->java_class() + (found->message().empty() ? "" : ": ") + found->message();
}

}  // namespace caravan::simple
