#pragma once

#include <string>
#include <string_view>

namespace caravan::json {

struct Style {
  std::string_view indent;
  std::string_view colon;
  bool inline_arrays;
};

constexpr Style jackson_style{"  ", " : ", true};
constexpr Style plain_style{"  ", ": ", false};

// Spreads valid, minified JSON over lines.
std::string indent(std::string_view minified, const Style& style);

}  // namespace caravan::json
