#pragma once

#include <string_view>

#include "languages/simple/term.h"

namespace caravan {
class Compiler;
}

// Terms that read a part of the exchange, or a bean.
namespace caravan::simple {

constexpr std::string_view caught_property = "CamelExceptionCaught";

TermPtr body();
TermPtr header(const TermPtr& name);
TermPtr property(const TermPtr& name);
TermPtr variable(Compiler& compiler, const TermPtr& name);
// The registry's expression for "name", "name.method" or "name?method=method".
TermPtr bean(Compiler& compiler, std::string_view call);

// The exchange's error, or one of its causes. Its value is the text that Java prints for it.
class Failure final : public Term {
 public:
  Failure(bool caught_only, int causes_down) : caught_only_(caught_only), depth_(causes_down) {}
  const Error* find(const Exchange& exchange) const;
  Value evaluate(const Exchange& exchange) const override;

 private:
  bool caught_only_;
  int depth_;
};

}  // namespace caravan::simple
