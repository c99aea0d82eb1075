#pragma once

#include <string_view>

// Names that Camel knows, so that `check` can tell a need for Java from a slip of the pen.
namespace caravan {

// `kind` is "step", "language", "format" or "component".
bool is_jvm_only(std::string_view kind, std::string_view name);
bool is_camel_language(std::string_view name);

}  // namespace caravan
