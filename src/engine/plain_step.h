#pragma once

#include <utility>

#include "engine/step.h"

namespace caravan {

// Wraps `void function(Exchange&)`: a step that never waits.
template <class Function>
StepPtr step_from(Function function) {
  struct Wrapped final : Step {
    explicit Wrapped(Function function) : function(std::move(function)) {}
    Task<> process(Exchange& exchange) override {
      function(exchange);
      return {};
    }
    Function function;
  };
  return StepPtr(static_cast<Step*>(new Wrapped(std::move(function))));
}

}  // namespace caravan
