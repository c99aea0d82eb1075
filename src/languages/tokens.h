#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "caravan/value.h"
#include "languages/regex.h"

// Lazy lists of the parts of a text. The parts share the text's bytes, and a stream is read piece
// by piece.
namespace caravan {

// What stands between tokens.
struct Separator {
  // Camel reads every token as a regular expression. So does this, except that without
  // `always_regex` one that makes no sense as such, like "|" or ".", is plain text.
  static Separator from(std::string_view token, bool always_regex = false);

  std::string text;
  std::optional<Regex> regex;
  bool lines = false;  // Any line ending separates, and blank lines are left out.
};

// As Java's Scanner: a separator at the start or the end gives no empty token.
Value tokens(const Value& text, Separator separator);
Value tokens_between(const Value& text, std::string opening, std::string closing, bool inclusive);

// A list as it is, text cut at its commas, nothing for null, and any other value alone.
Value as_items(const Value& value);
Value skip_items(const Value& list, int64_t count);
// Lists of `size` items, or those items joined by `joint` if there is one.
Value group_items(const Value& list, int64_t size, std::optional<std::string> joint);

}  // namespace caravan
