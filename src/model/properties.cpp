#include "model/properties.h"

#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "model/problems.h"

namespace caravan {
namespace {

constexpr size_t npos = std::string_view::npos;

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

// "my.service-name" becomes "MY_SERVICE_NAME".
std::string environment_name(std::string_view key) {
  std::string name = to_upper(key);
  for (char& c : name) c = c == '.' || c == '-' ? '_' : c;
  return name;
}

std::optional<std::string> service_address(std::string_view function, std::string_view service) {
  auto host = environment(environment_name(service) + "_SERVICE_HOST");
  auto port = environment(environment_name(service) + "_SERVICE_PORT");
  if (function == "service.host") return host;
  if (function == "service.port") return port;
  return host && port ? std::optional(*host + ":" + *port) : std::nullopt;
}

// The "}}" that closes the placeholder whose content starts at `start`.
size_t find_close(std::string_view text, size_t start) {
  int depth = 1;
  for (size_t i = start; i + 1 < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair == "}}" && --depth == 0) return i;
    if (pair == "{{") ++depth;
    if (pair == "{{" || pair == "}}") ++i;
  }
  return npos;
}

// Reads up to the first unescaped character of `stops`, and removes that much from `line`.
std::string take_unescaped(std::string_view& line, std::string_view stops) {
  std::string out;
  size_t i = 0;
  for (; i < line.size() && stops.find(line[i]) == npos; ++i) {
    if (line[i] != '\\' || i + 1 == line.size()) {
      out += line[i];
      continue;
    }
    const char escaped = line[++i];
    const auto unit = escaped == 'u' ? from_hex(line.substr(i + 1, 4)) : std::nullopt;
    if (unit && unit->size() == 2) {
      append_utf8(out, static_cast<uint8_t>((*unit)[0]) << 8 | static_cast<uint8_t>((*unit)[1]));
      i += 4;
    } else {
      const size_t control = std::string_view("ntrf").find(escaped);
      out += control != npos ? "\n\t\r\f"[control] : escaped;
    }
  }
  line.remove_prefix(i);
  return out;
}

}  // namespace

void Properties::add_defaults(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::map<std::string, std::string, std::less<>> read;
  std::string joined;
  for (std::string_view line : split(text, text.find('\n') == npos ? '\r' : '\n')) {
    line = trim(line);
    if (joined.empty() && (line.empty() || line[0] == '#' || line[0] == '!')) continue;
    joined += line;
    if ((line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1) {
      joined.pop_back();
      continue;
    }
    std::string_view rest = joined;
    std::string key = take_unescaped(rest, "=: \t");
    rest = trim(rest);
    if (rest.starts_with('=') || rest.starts_with(':')) rest = trim(rest.substr(1));
    read[std::move(key)] = take_unescaped(rest, "");
    joined.clear();
  }
  values_.merge(read);
}

std::optional<std::string> Properties::find(std::string_view key) const {
  if (const auto found = values_.find(key); found != values_.end()) return found->second;
  return environment(environment_name(key));
}

std::string Properties::value_of(std::string_view placeholder, int depth) const {
  const bool optional = placeholder.starts_with('?');
  const bool negated = placeholder.starts_with('!');
  if (optional || negated) placeholder.remove_prefix(1);
  constexpr std::string_view not_nested = "?nested=false";
  const bool nested = !placeholder.ends_with(not_nested);
  if (!nested) placeholder.remove_suffix(not_nested.size());

  std::string_view function = placeholder.substr(0, placeholder.find(':'));
  if (function.size() < placeholder.size() &&
      (function == "env" || function == "sys" || function == "service" ||
       function == "service.host" || function == "service.port")) {
    placeholder.remove_prefix(function.size() + 1);
  } else {
    function = "";
  }
  const size_t colon = placeholder.find(':');
  const std::string key(placeholder.substr(0, colon));

  std::optional<std::string> value;
  if (function == "env") {
    value = environment(key);
    if (!value) value = environment(environment_name(key));
  } else {
    value = function.starts_with("service") ? service_address(function, key) : find(key);
  }
  if (!value && colon != npos) value = placeholder.substr(colon + 1);
  if (!value && optional) return std::string(absent);
  if (!value && !function.empty() && function != "sys") {
    throw error(
        Code::bad_config, "the environment variable {} is not set",
        function == "env" ? printable(key) : environment_name(key) + "_SERVICE_HOST or _PORT")
        .hint(fmt::format("set it, or give a default: {{{{{}:{}:VALUE}}}}", function,
                          printable(key)));
  }
  if (!value) {
    std::vector<std::string> known;
    for (const auto& entry : values_) known.push_back(entry.first);
    const std::string near = suggest(key, known);
    throw error(Code::bad_config, "the property '{}' is not set", printable(key))
        .hint(near.empty() ? fmt::format("pass --property {}=VALUE", printable(key)) : near);
  }
  if (nested) value = expand(*value, depth + 1);
  if (negated && equals_ignoring_case(*value, "true")) return "false";
  if (negated && equals_ignoring_case(*value, "false")) return "true";
  return *value;
}

std::string Properties::expand(std::string_view text, int depth) const {
  constexpr int deepest = 20;
  constexpr size_t longest = size_t{16} << 20;
  std::string out;
  for (;;) {
    const size_t open = text.find("{{");
    const size_t close = open == npos ? npos : find_close(text, open + 2);
    if (close == npos) return out.append(text);
    if (depth > deepest || out.size() > longest) {
      throw Error(Code::bad_config, "placeholders refer to each other without end");
    }
    const std::string_view inside = text.substr(open + 2, close - open - 2);
    if (open > 0 && text[open - 1] == '\\') {
      out.append(text.substr(0, open - 1)).append("{{");
      out.append(inside.substr(0, inside.size() - (inside.ends_with('\\') ? 1 : 0))).append("}}");
    } else {
      out.append(text.substr(0, open)).append(value_of(expand(inside, depth + 1), depth));
    }
    text.remove_prefix(close + 2);
  }
}

void Properties::resolve(Node& node, Problems* problems) const {
  try {
    node.text = resolve(node.text);
  } catch (const Error& error) {
    node.unresolved = true;
    if (problems != nullptr) problems->error(error.at(node.location));
  }
  for (Node& child : node.children) resolve(child, problems);
  std::erase_if(node.children, [](const Node& child) { return child.text == absent; });
  // In a URI the mark stays, so that its option is dropped when the URI is parsed.
  if (node.text != absent && node.text.find('?') > node.text.find(absent))
    std::erase(node.text, absent[0]);
}

}  // namespace caravan
