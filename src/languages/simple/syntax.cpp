#include "languages/simple/syntax.h"

#include <algorithm>

#include "base/text.h"

namespace caravan::simple {
namespace {

size_t function_size(std::string_view text) {
  size_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (opening_size(text.substr(i)) > 0) {
      ++depth;
    } else if (text.substr(i).starts_with("\\}")) {
      ++i;
    } else if (text[i] == '}' && --depth == 0) {
      return i + 1;
    }
  }
  return npos;
}

size_t quoted_size(std::string_view text) {
  const size_t end = find_first_plain(text.substr(1), text.substr(0, 1));
  return end == npos ? npos : end + 2;
}

size_t brackets_size(std::string_view text) {
  const char close = text.front() == '(' ? ')' : ']';
  size_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == text.front()) {
      ++depth;
    } else if (text[i] == close && --depth == 0) {
      return i + 1;
    } else if (text[i] != '(' && text[i] != '[') {
      if (const size_t size = group_size(text.substr(i)); size != npos) i += size - 1;
    }
  }
  return npos;
}

}  // namespace

size_t opening_size(std::string_view text) {
  return text.starts_with("${") ? 2 : text.starts_with("$simple{") ? 8 : 0;
}

size_t group_size(std::string_view text) {
  if (opening_size(text) > 0) return function_size(text);
  if (text.starts_with('\'') || text.starts_with('"')) return quoted_size(text);
  return text.starts_with('(') || text.starts_with('[') ? brackets_size(text) : npos;
}

size_t find_outside(std::string_view text, std::string_view needle) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with(needle)) return i;
    if (const size_t size = group_size(text.substr(i)); size != npos) i += size - 1;
  }
  return npos;
}

size_t find_first_plain(std::string_view text, std::string_view characters) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (opening_size(text.substr(i)) > 0) {
      const size_t size = function_size(text.substr(i));
      if (size == npos) break;
      i += size - 1;
    } else if (characters.find(text[i]) != npos) {
      return i;
    }
  }
  return npos;
}

std::vector<std::string_view> split_arguments(std::string_view text) {
  std::vector<std::string_view> arguments;
  if (text.empty()) return arguments;
  for (size_t comma = 0; (comma = find_outside(text, ",")) != npos; text.remove_prefix(comma + 1)) {
    arguments.push_back(text.substr(0, comma));
  }
  arguments.push_back(text);
  return arguments;
}

std::optional<std::string_view> unquote(std::string_view text) {
  if (text.size() < 2 || (text[0] != '\'' && text[0] != '"') || text.back() != text[0]) {
    return std::nullopt;
  }
  return text.substr(1, text.size() - 2);
}

bool take(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

std::string_view take_name(std::string_view& text) {
  const auto in_name = [](char c) {
    return is_digit(c) || c == '_' || (to_lower(c) >= 'a' && to_lower(c) <= 'z') || (c & 0x80) != 0;
  };
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, in_name));
  text.remove_prefix(name.size());
  return name;
}

}  // namespace caravan::simple
