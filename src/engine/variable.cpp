#include "engine/variable.h"

#include "engine/compiler.h"
#include "engine/plan.h"

namespace caravan {

Variable::Variable(Compiler& compiler, std::string_view name) : name_(name) {
  std::string full(name);
  if (name.starts_with("route:") && name.find(':', 6) == std::string_view::npos) {
    full = "route:" + compiler.route_id() + std::string(name.substr(5));
  }
  if (!name.starts_with("global:") && !name.starts_with("route:") && !name.starts_with("group:"))
    return;
  lasting_ = compiler.shared<Map>("variable " + full);
  name_ = Bytes(full);
  compiler.plan().uses.push_back("the variable " + full);
}

void Variable::set(Exchange& exchange, const Value& value) const {
  if (value.is_null()) return remove(exchange);
  if (!lasting_) return exchange.variables.set(name_, value);
  // A stream's source, such as a file, may be gone by the time the variable is read.
  lasting_->set(name_,
                value.stream() != nullptr ? Value::bytes(value.to_bytes()) : value.compact());
}

void Variable::remove(Exchange& exchange) const {
  (lasting_ ? *lasting_ : exchange.variables).erase(name_);
}

}  // namespace caravan
