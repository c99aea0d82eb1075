#pragma once

#include <string>

#include "caravan/value.h"

namespace caravan {

// Whether iconv knows the name.
bool is_charset(const std::string& name);
// `value`'s bytes in another charset. A stream stays a stream. A character that is invalid in one
// or missing from the other is an error, never replaced.
Value recode(const Value& value, const std::string& from, const std::string& to);

}  // namespace caravan
