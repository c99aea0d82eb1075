#include "formats/csv/writer.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace caravan::csv {
namespace {

class RowWriter {
 public:
  RowWriter(std::string& out, const Dialect& dialect)
      : out_(out),
        dialect_(dialect),
        delimiter_(dialect.delimiter.empty() ? "," : std::string_view(dialect.delimiter)) {}

  void add(const Value& value) {
    if (count_++ > 0) out_ += delimiter_;
    if (value.is_null()) {
      if (dialect_.null_text && dialect_.quoting == Quoting::all && dialect_.quote) {
        return write_quoted(*dialect_.null_text);
      }
      out_ += dialect_.null_text.value_or("");
      return;
    }
    Bytes bytes = value.to_bytes();
    if (dialect_.escape_formulas && is_formula(bytes)) bytes = Bytes("'" + bytes.str());
    const std::string_view text = dialect_.trim ? trim(bytes) : bytes.view();
    if (!dialect_.quote || dialect_.quoting == Quoting::none) {
      write_unquoted(text);
    } else if (needs_quotes(text, value)) {
      write_quoted(text);
    } else {
      out_ += text;
    }
  }

  void finish() {
    if (dialect_.trailing_delimiter) out_ += delimiter_;
    out_ += dialect_.record_separator;
  }

 private:
  static bool is_formula(std::string_view text) {
    return text.find_first_of("=+-@\t\r") == 0 && !parse_real(text);
  }

  // The cases of Apache Commons CSV.
  bool needs_quotes(std::string_view text, const Value& value) const {
    if (dialect_.quoting == Quoting::non_numeric) return !value.is_number();
    if (dialect_.quoting != Quoting::minimal) return true;
    if (text.empty()) return count_ == 1;
    const auto is_special = [&](char c) {
      return c == '\n' || c == '\r' || c == dialect_.quote || c == dialect_.escape;
    };
    return static_cast<uint8_t>(text.front()) <= '#' || static_cast<uint8_t>(text.back()) <= ' ' ||
           text.front() == dialect_.comment || std::ranges::any_of(text, is_special) ||
           text.find(delimiter_) != std::string_view::npos;
  }

  void write_quoted(std::string_view text) {
    out_ += *dialect_.quote;
    for (const char c : text) {
      if (c == dialect_.quote || c == dialect_.escape) out_ += c;
      out_ += c;
    }
    out_ += *dialect_.quote;
  }

  void write_unquoted(std::string_view text) {
    if (!dialect_.escape) {
      out_ += text;
      return;
    }
    for (const char c : text) {
      if (c == '\n' || c == '\r' || c == dialect_.escape || c == delimiter_.front()) {
        out_ += *dialect_.escape;
      }
      out_ += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    }
  }

  std::string& out_;
  const Dialect& dialect_;
  std::string_view delimiter_;
  size_t count_ = 0;
};

}  // namespace

void write_row(std::string& out, const Value& row, const Dialect& dialect) {
  RowWriter writer(out, dialect);
  if (row.is_list()) {
    const auto cursor = row.items();
    for (Value item; cursor->next(item);) writer.add(item);
  } else if (!row.is_map()) {
    throw error(Code::bad_message, "a CSV row must be a list or a map, not {}", row.kind_name())
        .as("org.apache.camel.NoTypeConversionAvailableException");
  } else if (const Map map = row.to_map(); dialect.header.empty()) {
    for (const Map::Entry& entry : map) writer.add(entry.value);
  } else {
    for (const std::string& name : dialect.header) writer.add(map[name]);
  }
  writer.finish();
}

}  // namespace caravan::csv
