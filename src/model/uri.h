#pragma once

#include <string>
#include <string_view>

#include "model/node.h"

namespace caravan {

// An endpoint as a node: the name is the scheme, the text is the path (without a leading "//"),
// and the children are the options. Values are decoded as Camel does, except inside RAW(...).
// `parameters`, if given, adds its children as options, byte for byte.
// Text inside ${...} is left alone when `dynamic`. Throws Code::bad_config.
Node parse_uri(std::string_view uri, const Location& location, const Node* parameters = nullptr,
               bool dynamic = false);

// Removes `prefix` from `text`, if it starts so.
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

// "scheme:path" without options or login, which is safe to log.
std::string display_uri(const Node& endpoint);

}  // namespace caravan
