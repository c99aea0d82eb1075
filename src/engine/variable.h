#pragma once

#include <memory>
#include <string_view>

#include "caravan/exchange.h"

namespace caravan {

class Compiler;

// A variable of the exchange or, with the prefix `global:` or `route:`, one that outlives it.
class Variable {
 public:
  Variable(Compiler& compiler, std::string_view name);

  const Value& get(const Exchange& exchange) const {
    return (lasting_ ? *lasting_ : exchange.variables)[name_];
  }
  void set(Exchange& exchange, const Value& value) const;
  void remove(Exchange& exchange) const;

 private:
  Bytes name_;
  std::shared_ptr<Map> lasting_;
};

}  // namespace caravan
