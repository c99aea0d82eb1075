#include "clients/cql/query_text.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace caravan::cql {
namespace {

bool is_word(char c) {
  return is_digit(c) || c == '_' || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
}

size_t length_through(std::string_view text, std::string_view end, size_t from) {
  const size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

size_t token_length(std::string_view text) {
  if (text.starts_with("--") || text.starts_with("//")) return length_through(text, "\n", 2);
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("$$")) return length_through(text, "$$", 2);
  size_t length = 0;
  if (text[0] == '\'' || text[0] == '"') {
    // A doubled quote reads as two strings that touch.
    while (length < text.size() && text[length] == text[0])
      length = length_through(text, text.substr(0, 1), length + 1);
    return length;
  }
  while (length < text.size() && is_word(text[length])) ++length;
  return std::max<size_t>(length, 1);
}

// Words in lower case, quoted text as it stands, and single signs; no comments.
std::vector<std::string> tokens_of(std::string_view text) {
  std::vector<std::string> tokens;
  while (!(text = trim(text)).empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    text.remove_prefix(token.size());
    if (token.size() > 1 && (token[0] == '-' || token[0] == '/')) continue;
    tokens.push_back(is_word(token[0]) ? to_lower(token) : std::string(token));
  }
  return tokens;
}

bool is_name(std::string_view token) {
  return !token.empty() && (is_word(token[0]) || token[0] == '"');
}

}  // namespace

Traits Traits::of(std::string_view query) {
  const auto tokens = tokens_of(query);
  const auto at = [&](size_t i) { return i < tokens.size() ? std::string_view(tokens[i]) : ""; };
  Traits traits;
  traits.reads = at(0) == "select";
  traits.writes = at(0) == "insert" || at(0) == "update" || at(0) == "delete" || at(0) == "begin";
  bool repeatable = true;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = at(i);
    if (traits.table.empty() && (token == "into" || token == "update" || token == "from"))
      traits.table = unquoted(at(at(i + 2) == "." ? i + 3 : i + 1));
    traits.conditional = traits.conditional || (traits.writes && token == "if");
    traits.has_brackets = traits.has_brackets || token == "[";

    const bool adds = token == "+" || (token == "-" && at(i + 1) == "=") ||
                      (is_name(token) && at(i + 1) == "=" && at(i + 2) == token);
    const bool indexes = is_name(token) && at(i + 1) == "[";
    const bool varies = at(i + 1) == "(" && at(i + 2) == ")";  // now(), uuid() and their like.
    repeatable = repeatable && !adds && !indexes && !varies;
  }
  traits.idempotent = traits.reads || (traits.writes && repeatable && !traits.conditional);
  return traits;
}

std::string quoted(std::string_view name) {
  std::string identifier = "\"";
  for (const char c : name) identifier.append(c == '"' ? 2 : 1, c);
  return identifier + '"';
}

std::string unquoted(std::string_view identifier) {
  if (identifier.size() < 2 || identifier.front() != '"' || identifier.back() != '"')
    return to_lower(identifier);
  std::string name;
  for (size_t i = 1; i + 1 < identifier.size(); i += identifier[i] == '"' ? 2 : 1)
    name += identifier[i];
  return name;
}

}  // namespace caravan::cql
