// simdjson accepts nearly every valid document at once. It refuses numbers beyond 64 bits and
// cannot say where a fault is, so what it refuses is checked again here, byte by byte.

#include <simdjson.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace caravan {

bool is_utf8(std::string_view text) {
  // Setting up the vector code costs more than a short ASCII field does.
  if (text.size() < 64 && std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; })) {
    return true;
  }
  return simdjson::validate_utf8(text.data(), text.size());
}

namespace json {
namespace {

class Checker {
 public:
  explicit Checker(std::string_view text) : text_(text) {}

  void document() {
    value(0);
    skip_space();
    if (at_ < text_.size()) {
      throw fault("more text follows the document")
          .hint("for one document a line, split the lines first");
    }
  }

 private:
  Error fault(std::string_view problem) const {
    const std::string_view before = text_.substr(0, at_);
    const size_t column = at_ - (before.rfind('\n') + 1) + 1;
    const std::string near = at_ < text_.size() ? "near '" + printable(text_.substr(at_), 20) + "'"
                                                : "at the end of the text";
    return error(Code::bad_message, "bad JSON at line {}, column {}: {}, {}",
                 std::ranges::count(before, '\n') + 1, column, problem, near)
        .as("com.fasterxml.jackson.core.JsonParseException");
  }

  bool take_any(std::string_view choices) {
    const bool found = at_ < text_.size() && choices.find(text_[at_]) != std::string_view::npos;
    at_ += found ? 1 : 0;
    return found;
  }
  bool take(std::string_view word) {
    const bool found = text_.substr(at_).starts_with(word);
    at_ += found ? word.size() : 0;
    return found;
  }
  void skip_space() {
    while (take_any(" \t\r\n")) {
    }
  }
  bool take_token(std::string_view token) {
    skip_space();
    return take(token);
  }

  void value(size_t depth) {
    if (take_token("{")) return container(depth, "}");
    if (take("[")) return container(depth, "]");
    if (take("\"")) return string();
    if (!take("true") && !take("false") && !take("null")) number();
  }

  void container(size_t depth, std::string_view close) {
    if (depth >= max_depth) throw fault(fmt::format("nesting exceeds {} levels", max_depth));
    if (take_token(close)) return;
    do {
      if (close == "}") {
        if (!take_token("\"")) throw fault("expected a name in double quotes");
        string();
        if (!take_token(":")) throw fault("expected ':'");
      }
      value(depth + 1);
    } while (take_token(","));
    if (!take(close)) throw fault(fmt::format("expected ',' or '{}'", close));
  }

  void string() {
    const size_t start = at_;
    while (!take("\"")) {
      if (at_ == text_.size()) throw fault("the string is not closed");
      if (static_cast<unsigned char>(text_[at_]) < 0x20) throw fault("unescaped control character");
      if (!take("\\")) {
        ++at_;
      } else if (take("u")) {
        for (int i = 0; i < 4; ++i) {
          if (!take_any("0123456789abcdefABCDEF")) throw fault("\\u needs four hex digits");
        }
      } else if (!take_any("\"\\/bfnrt")) {
        throw fault("unknown escape");
      }
    }
    if (!is_utf8(text_.substr(start, at_ - start))) {
      at_ = start;
      throw fault("the string is not UTF-8");
    }
  }

  void digits(std::string_view otherwise) {
    if (!take_any("0123456789")) throw fault(otherwise);
    while (take_any("0123456789")) {
    }
  }

  void number() {
    take("-");
    if (!take("0")) digits("expected a value");
    if (take(".")) digits("expected a digit");
    if (take_any("eE")) {
      take_any("+-");
      digits("expected a digit");
    }
  }

  std::string_view text_;
  size_t at_ = 0;
};

bool accepted_quickly(std::string_view text) {
  // A parser keeps buffers many times the size of its largest document, so larger ones, which
  // are rare, get a parser that is not kept.
  constexpr size_t kept_size = size_t{1} << 20;
  const auto parse = [&](simdjson::dom::parser& parser) {
    if (parser.capacity() < text.size() &&
        parser.allocate(std::max<size_t>(text.size(), 4096), max_depth) != simdjson::SUCCESS) {
      return false;
    }
    return parser.parse(text.data(), text.size()).error() == simdjson::SUCCESS;
  };
  thread_local simdjson::dom::parser kept;
  if (text.size() <= kept_size) return parse(kept);
  simdjson::dom::parser once;
  return parse(once);
}

}  // namespace

void validate(std::string_view text) {
  if (text.empty() || !accepted_quickly(text)) Checker(text).document();
}

Bytes minify(const Bytes& text) {
  unsigned char least = 0xFF;
  for (const unsigned char c : text.view()) least = std::min(least, c);
  if (least > ' ') return text;

  char* data = nullptr;
  const Bytes buffer = Bytes::allocate(text.size() + simdjson::SIMDJSON_PADDING, data);
  size_t size = 0;
  if (simdjson::minify(text.data(), text.size(), data, size) != simdjson::SUCCESS) validate(text);
  return size == text.size() ? text : buffer.slice(0, size);
}

}  // namespace json

Value Value::from_json(const Bytes& json) {
  const Bytes text = json.view().starts_with("\xEF\xBB\xBF") ? json.slice(3) : json;
  json::validate(text);
  return json::view(json::minify(text));
}

}  // namespace caravan
