#include "model/uri.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/properties.h"

namespace caravan {
namespace {

constexpr size_t npos = std::string_view::npos;

// The first `wanted` that is not within ${...}, if those are to be skipped.
size_t find_plain(std::string_view text, char wanted, bool dynamic) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (dynamic && text[i] == '{' && (depth > 0 || (i > 0 && text[i - 1] == '$'))) ++depth;
    if (depth == 0 && text[i] == wanted) return i;
    if (depth > 0 && text[i] == '}') --depth;
  }
  return npos;
}

// Where RAW(...) or RAW{...} at the start of `text` ends: at a bracket before '&' or the end.
size_t raw_length(std::string_view text) {
  if (!text.starts_with("RAW(") && !text.starts_with("RAW{")) return npos;
  const char close = text[3] == '(' ? ')' : '}';
  for (size_t i = 4; i < text.size(); ++i) {
    if (text[i] == close && (i + 1 == text.size() || text[i + 1] == '&')) return i + 1;
  }
  return npos;
}

std::string without_raw(std::string_view text) {
  const bool raw = (text.starts_with("RAW(") && text.ends_with(')')) ||
                   (text.starts_with("RAW{") && text.ends_with('}'));
  return std::string(raw ? text.substr(4, text.size() - 5) : text);
}

// As Camel, a '%' that starts no escape stands for itself.
std::string decode(std::string_view text, bool plus_is_space, bool dynamic) {
  std::string out;
  while (!text.empty()) {
    const size_t escape = std::min(find_plain(text, '%', dynamic),
                                   plus_is_space ? find_plain(text, '+', dynamic) : npos);
    out += text.substr(0, escape);
    if (escape == npos) break;
    text.remove_prefix(escape);
    const auto byte = text[0] == '%' ? percent_decode(text.substr(0, 3)) : std::nullopt;
    out += byte ? *byte : text[0] == '+' ? " " : "%";
    text.remove_prefix(byte ? 3 : 1);
  }
  return out;
}

void parse_query(std::string_view query, Node& endpoint, bool dynamic) {
  while (!(query = trim(query)).empty()) {
    const size_t end_of_name = std::min(query.find_first_of("=&"), query.size());
    const std::string_view name = trim(query.substr(0, end_of_name));
    query.remove_prefix(end_of_name);
    if (query.starts_with('=')) query.remove_prefix(1);

    const size_t raw = raw_length(query);
    const std::string_view value =
        query.substr(0, raw != npos ? raw : find_plain(query, '&', dynamic));
    query.remove_prefix(std::min(value.size() + 1, query.size()));
    if (name.empty() || value.find(Properties::absent) != npos) continue;
    endpoint.add(decode(name, true, false),
                 raw != npos ? without_raw(value) : decode(value, true, dynamic));
  }
}

}  // namespace

Node parse_uri(std::string_view uri, const Location& location, const Node* parameters,
               bool dynamic) {
  constexpr size_t longest = 16384;
  if (uri.size() > longest) {
    throw error(Code::bad_config, "a URI may have at most {} characters", longest).at(location);
  }
  uri = trim(uri);
  const size_t question = find_plain(uri, '?', dynamic);
  const std::string_view address = uri.substr(0, question);
  const size_t colon = address.find(':');
  Node endpoint{.name = std::string(address.substr(0, colon)), .location = location};
  if (endpoint.name.empty() ||
      to_lower(endpoint.name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-._") !=
          npos) {
    throw error(Code::bad_config, "'{}' is not an endpoint URI", printable(endpoint.name, 60))
        .hint("write scheme:path?option=value")
        .at(location);
  }
  std::string_view path = colon == npos ? "" : address.substr(colon + 1);
  if (path.starts_with("//")) path.remove_prefix(2);
  endpoint.text = decode(path, false, dynamic);

  if (question != npos) parse_query(uri.substr(question + 1), endpoint, dynamic);
  if (parameters != nullptr) {
    for (const Node& parameter : parameters->children) {
      endpoint.children.push_back(parameter);
      endpoint.children.back().text = without_raw(parameter.text);
    }
  }
  return endpoint;
}

std::string display_uri(const Node& endpoint) {
  std::string_view path = endpoint.text;
  const size_t at = path.rfind('@');
  if (at != npos && path.find(':') < at) path.remove_prefix(at + 1);
  return endpoint.name + ":" + printable(path);
}

}  // namespace caravan
