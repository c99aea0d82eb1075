#pragma once

#include <optional>
#include <string_view>
#include <vector>

// Finding the parts of Simple's source text. Whatever is returned lies within the text given.
namespace caravan::simple {

constexpr size_t npos = std::string_view::npos;

// The length of the "${" or "$simple{" that `text` starts with, or 0.
size_t opening_size(std::string_view text);
// The length of the function, quoted text or brackets that `text` starts with; npos if it starts
// with none or they are not closed.
size_t group_size(std::string_view text);
// The first `needle` that is in no such group.
size_t find_outside(std::string_view text, std::string_view needle);
// The first of `characters` that is in no function.
size_t find_first_plain(std::string_view text, std::string_view characters);
std::vector<std::string_view> split_arguments(std::string_view text);
// What the quotes around `text` hold.
std::optional<std::string_view> unquote(std::string_view text);
// Removes `prefix` if `text` starts with it.
bool take(std::string_view& text, std::string_view prefix);
// Removes letters, digits and underscores.
std::string_view take_name(std::string_view& text);

}  // namespace caravan::simple
