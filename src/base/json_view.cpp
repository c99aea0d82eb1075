// Reads parts of a document that is known to be valid and minified, so nothing here checks.

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/json.h"
#include "base/text.h"

namespace caravan {

struct JsonAccess {
  static Value lazy(Value::Kind kind, Bytes text) {
    return {kind, std::move(text), Value::Form::json};
  }
};

Bytes Value::to_json() const {
  if (form_ == Form::json) return held();
  std::string out;
  out.reserve(256);
  json::write(out, *this);
  return Bytes(std::move(out));
}

namespace json {
namespace {

// `at` is on the opening quote; returns the place after the closing one.
const char* skip_string(const char* at) {
  for (++at; *at != '"'; ++at) {
    if (*at == '\\') ++at;
  }
  return at + 1;
}

// `at` is on a value within an object or array.
const char* skip_value(const char* at) {
  if (*at == '"') return skip_string(at);
  if (*at != '{' && *at != '[') {
    while (*at != ',' && *at != '}' && *at != ']') ++at;
    return at;
  }
  size_t depth = 0;
  do {
    if (*at == '"') {
      at = skip_string(at);
      continue;
    }
    if (*at == '{' || *at == '[') ++depth;
    if (*at == '}' || *at == ']') --depth;
    ++at;
  } while (depth > 0);
  return at;
}

uint32_t code_unit(std::string_view digits) {
  uint32_t unit = 0;
  std::from_chars(digits.data(), digits.data() + 4, unit, 16);
  return unit;
}

std::string unescape(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      out += text[i];
    } else if (text[++i] != 'u') {
      out += "\"\\/\b\f\n\r\t"[std::string_view("\"\\/bfnrt").find(text[i])];
    } else {
      uint32_t point = code_unit(text.substr(i + 1));
      i += 4;
      if (point >> 10 == 0x36 && text.substr(i + 1).starts_with("\\u") &&
          code_unit(text.substr(i + 3)) >> 10 == 0x37) {
        point = 0x10000 + ((point & 0x3FF) << 10) + (code_unit(text.substr(i + 3)) & 0x3FF);
        i += 6;
      }
      append_utf8(out, point);
    }
  }
  return out;
}

// `quoted` lies within `document`.
Bytes string_content(const Bytes& document, std::string_view quoted) {
  const std::string_view content = quoted.substr(1, quoted.size() - 2);
  if (content.find('\\') == std::string_view::npos) return document.slice(content);
  return Bytes(unescape(content));
}

Value value_of(const Bytes& document, std::string_view text) {
  switch (text.front()) {
    case '{':
      return JsonAccess::lazy(Value::Kind::map, document.slice(text));
    case '[':
      return JsonAccess::lazy(Value::Kind::list, document.slice(text));
    case '"':
      return Value::text(string_content(document, text));
    case 't':
      return true;
    case 'f':
      return false;
    case 'n':
      return {};
    default:
      if (const auto number = parse_integer(text); number && text != "-0") return *number;
      return Value::decimal(document.slice(text));
  }
}

// Calls visit(quoted name, value text) for each member.
template <class Visit>
void for_each_member(std::string_view object, Visit visit) {
  for (const char* at = object.data(); *at != '}' && at[1] != '}';) {
    const char* name = at + 1;
    const char* colon = skip_string(name);
    at = skip_value(colon + 1);
    visit(std::string_view(name, colon), std::string_view(colon + 1, at));
  }
}

class ArrayCursor final : public Cursor {
 public:
  explicit ArrayCursor(Bytes array) : array_(std::move(array)), at_(array_.data()) {}

  bool next(Value& item) override {
    if (*at_ == ']' || at_[1] == ']') return false;
    const char* start = at_ + 1;
    at_ = skip_value(start);
    item = value_of(array_, {start, at_});
    return true;
  }

 private:
  Bytes array_;
  const char* at_;  // On the bracket or comma before the next item.
};

}  // namespace

Value view(const Bytes& text) { return value_of(text, text); }

Value member(const Bytes& object, std::string_view key) {
  // Of repeated names the last wins, as in Jackson.
  const bool has_escapes = object.view().find('\\') != std::string_view::npos;
  std::string_view found;
  for_each_member(object, [&](std::string_view name, std::string_view value) {
    const bool matches =
        has_escapes ? string_content(object, name) == key : name.substr(1, name.size() - 2) == key;
    if (matches) found = value;
  });
  return found.empty() ? Value() : value_of(object, found);
}

Map members(const Bytes& object) {
  Map map;
  map.reserve(8);
  for_each_member(object, [&](std::string_view name, std::string_view value) {
    map.set(string_content(object, name), value_of(object, value));
  });
  return map;
}

std::unique_ptr<Cursor> items(Bytes array) {
  return std::make_unique<ArrayCursor>(std::move(array));
}

}  // namespace json
}  // namespace caravan
