#pragma once

#include <compare>
#include <optional>
#include <string_view>

#include "caravan/value.h"

namespace caravan {

// Whether `text` is digits, with an optional minus sign.
bool is_whole_number(std::string_view text);
// The number that `text` spells, with every digit kept.
std::optional<Value> number_from(std::string_view text);
// Compares exactly, on the digits. Nothing unless each is a number, a time or a number's text.
std::optional<std::strong_ordering> compare_numbers(const Value& left, const Value& right);
// Throws if the sum does not fit in 64 bits.
int64_t add_exactly(int64_t left, int64_t right);

}  // namespace caravan
