#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace caravan {

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Case here is ASCII case.
constexpr bool equals_ignoring_case(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  for (size_t i = 0; i < left.size(); ++i) {
    if (to_lower(left[i]) != to_lower(right[i])) return false;
  }
  return true;
}
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

std::string_view trim(std::string_view text);
// Keeps empty parts; empty text has none.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

// These accept only text that is wholly a number.
std::optional<int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

bool is_utf8(std::string_view text);
// A lone surrogate has no UTF-8 form, and becomes U+FFFD.
void append_utf8(std::string& out, uint32_t code_point);
std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view hex);
std::string to_base64(std::string_view bytes);
// Skips white space.
std::optional<std::string> from_base64(std::string_view text);
// Escapes all but letters, digits and "-._~".
std::string percent_encode(std::string_view text);
std::optional<std::string> percent_decode(std::string_view text);

// Users' text made safe for a terminal or a log line: controls are escaped, and it is cut short.
std::string printable(std::string_view text, size_t limit = 200);

// "did you mean 'x'?" if one of `known` is close to `word`; otherwise empty.
std::string suggest(std::string_view word, std::span<const std::string> known);

// Lets string-keyed hash tables be searched with a string_view.
struct TextHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

}  // namespace caravan
