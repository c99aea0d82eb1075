#include <cmath>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace caravan::json {
namespace {

void write_escape(std::string& out, char c) {
  const size_t known = std::string_view("\"\\\b\f\n\r\t").find(c);
  if (known != std::string_view::npos) {
    out.append(1, '\\') += "\"\\bfnrt"[known];
  } else {
    out += fmt::format("\\u{:04X}", static_cast<int>(c));
  }
}

}  // namespace

void write_string(std::string& out, std::string_view text) {
  out += '"';
  size_t written = 0;
  unsigned char seen = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const unsigned char c = text[i];
    seen |= c;
    if (c >= 0x20 && c != '"' && c != '\\') continue;
    out += text.substr(written, i - written);
    write_escape(out, text[i]);
    written = i + 1;
  }
  if (seen >= 0x80 && !is_utf8(text)) {
    throw error(Code::bad_message, "cannot write '{}' as JSON: it is not UTF-8",
                printable(text, 60))
        .hint("name the charset that the data is in where it is read");
  }
  out.append(text.substr(written)) += '"';
}

void write(std::string& out, const Value& value) {
  using Kind = Value::Kind;
  if (!value.json().empty()) {
    out += value.json();
    return;
  }
  bool first = true;
  switch (value.kind()) {
    case Kind::null:
      out += "null";
      return;
    case Kind::real:
      if (!std::isfinite(value.to_real())) return write_string(out, value.to_string());
      [[fallthrough]];
    case Kind::boolean:
    case Kind::integer:
    case Kind::decimal:
      return value.append_to(out);
    case Kind::time:
      return Value(value.to_integer()).append_to(out);
    case Kind::text:
      return write_string(out, value.view());
    case Kind::bytes:
    case Kind::stream:
      return write_string(out, to_base64(value.to_bytes()));
    case Kind::list: {
      out += '[';
      const auto cursor = value.items();
      for (Value item; cursor->next(item);) {
        if (!std::exchange(first, false)) out += ',';
        write(out, item);
      }
      out += ']';
      return;
    }
    case Kind::map:
      out += '{';
      for (const auto& [key, item] : value.to_map()) {
        if (!std::exchange(first, false)) out += ',';
        write_string(out, key);
        out += ':';
        write(out, item);
      }
      out += '}';
      return;
  }
}

}  // namespace caravan::json
