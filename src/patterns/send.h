#pragma once

#include <optional>
#include <string>

#include "engine/compiler.h"

namespace caravan {

// The options of a step that sends to one endpoint.
struct SendOptions {
  enum class Exchanging : uint8_t { in_only, in_out, as_it_is };

  void describe(OptionTable& table);
  // Only for a step whose URI may hold ${...}.
  void describe_dynamic(OptionTable& table);
  StepPtr build(Compiler& compiler, bool dynamic) const;

  const Node* uri = nullptr;
  const Node* parameters = nullptr;
  Exchanging pattern = Exchanging::as_it_is;
  std::string variable_send;
  std::string variable_receive;
  bool ignores_invalid = false;
};

// Sends to the endpoint that `uri`, a Simple template, names for each exchange.
StepPtr dynamic_producer(Compiler& compiler, const Node& uri, const Node* parameters,
                         bool ignores_invalid);

}  // namespace caravan
