#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/binary.h"

// CQL's numbers of any size, to and from their digits. Each `write` appends a cell's bytes, and
// returns false if the text is not such a number.
namespace caravan::cql {

// Conversion takes quadratic time, so longer numbers are refused.
constexpr size_t max_digits = 10'000;

std::string varint_digits(std::string_view cell);
bool write_varint(std::string& out, std::string_view digits);

// The scale is kept: 1.50 is not 1.5. The text is a valid JSON number.
std::string decimal_digits(std::string_view cell);
bool write_decimal(std::string& out, std::string_view digits);

// Plain digits for a whole number written otherwise, as 12.0 or 1e3 are; empty if it is not whole.
std::string whole_digits(std::string_view number);

// The variable-length integers within durations and vectors.
uint64_t read_vint(binary::BigReader& in);
void write_vint(std::string& out, uint64_t number);

}  // namespace caravan::cql
