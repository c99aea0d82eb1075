#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "caravan/value.h"
#include "languages/regex.h"

// What Java's String does, on UTF-8.
namespace caravan::simple {

// In UTF-16 units, as are all positions here.
int64_t java_length(std::string_view text);
// Where position `index` starts, or the end. It never lies within a character.
size_t byte_offset(std::string_view text, int64_t index);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
Value replace_text(const Bytes& text, std::string_view from, std::string_view to);
Value split_text(const Bytes& text, std::string_view pattern, int64_t limit = 0);
// Throws if the result is too large for a message.
std::string repeat_text(std::string_view text, uint64_t times);
// Valid until this thread's next call.
const Regex& cached_regex(std::string_view pattern);

}  // namespace caravan::simple
