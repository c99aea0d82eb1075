#include "formats/csv/scanner.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace caravan::csv {
namespace {

constexpr auto not_plain = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < table.size(); ++c) table[c] = c < ' ' || c > '~' || c == '"' || c == '\\';
  return table;
}();

bool is_break(char c) { return c == '\n' || c == '\r'; }
bool is_filled(const Field& field) { return !std::ranges::all_of(field.text, is_space); }
uint8_t byte(char c) { return static_cast<uint8_t>(c); }

}  // namespace

Scanner::Scanner(TextWindow window, const Dialect& dialect, std::string delimiter)
    : window_(std::move(window)),
      dialect_(dialect),
      delimiter_(std::move(delimiter)),
      special_(not_plain) {
  special_[byte(delimiter_.front())] = true;
  special_[byte(dialect.quote.value_or('"'))] = true;
  special_[byte(dialect.escape.value_or('"'))] = true;
  fields_.reserve(16);
}

bool Scanner::next() {
  do {
    ++record_;
    line_ += 1 + inner_lines_;
    for (;; window_.widen(record_)) {
      const std::string_view text = window_.rest();
      if (text.empty() && window_.complete()) return false;
      size_t size = scan_record(text.data(), text.data() + text.size()) - text.data();
      // A CR at the very end may be half of a CRLF.
      if (!window_.complete() && (size == text.size() || text.substr(size) == "\r")) continue;
      size += text.substr(size).starts_with("\r\n") ? 2 : size < text.size() ? 1 : 0;
      window_.skip(size);
      break;
    }
  } while (fields_.empty());

  if (dialect_.trim || dialect_.ignore_surrounding_spaces) {
    for (Field& field : fields_) {
      if (dialect_.trim || !field.quoted) field.text = trim(field.text);
    }
  }
  if (dialect_.trailing_delimiter && fields_.size() > 1 && fields_.back().text.empty()) {
    fields_.pop_back();
  }
  return true;
}

size_t Scanner::filled() const { return std::ranges::count_if(fields_, is_filled); }

bool Scanner::blank() const {
  // A lone "" is how a table of one column writes an empty value.
  return std::ranges::none_of(fields_, is_filled) && !(fields_.size() == 1 && fields_[0].quoted);
}

Error Scanner::fault(std::string_view problem) const {
  return error(Code::bad_message, "bad CSV in record {} (line {}): {}", record_, line_, problem)
      .as("java.io.IOException");
}

const char* Scanner::scan_record(const char* at, const char* end) {
  fields_.clear();
  unescaped_.clear();
  inner_lines_ = 0;
  if (at < end && *at == dialect_.comment) return std::find_if(at, end, is_break);
  for (;; at += delimiter_.size()) {
    if (dialect_.ignore_surrounding_spaces) at = skip_spaces(at, end);
    at = at < end && *at == dialect_.quote ? scan_quoted(at + 1, end) : scan_bare(at, end);
    if (at == end || is_break(*at)) return at;
  }
}

const char* Scanner::scan_bare(const char* at, const char* end) {
  const char* const start = at;
  bool plain = true;
  bool escaped = false;
  for (; at < end; ++at) {
    if (!special_[byte(*at)]) continue;
    if (at_delimiter(at, end) || is_break(*at)) break;
    plain = false;
    if (*at == dialect_.escape && at + 1 < end) {
      escaped = true;
      ++at;
    }
  }
  const std::string_view text(start, at);
  fields_.push_back({escaped ? unescape(text, false) : text, false, plain});
  return at;
}

const char* Scanner::scan_quoted(const char* at, const char* end) {
  const char* const start = at;
  bool plain = true;
  bool escaped = false;
  for (; at < end; ++at) {
    if (!special_[byte(*at)]) continue;
    if (*at == dialect_.quote && (at + 1 == end || at[1] != *at)) break;
    if ((*at == dialect_.quote || *at == dialect_.escape) && at + 1 < end) {
      escaped = true;
      ++at;
    }
    plain = plain && !escaped && !not_plain[byte(*at)];
    inner_lines_ += *at == '\n' ? 1 : 0;
  }
  if (at == end) {
    if (!window_.complete()) return end;
    throw fault(fmt::format("the quote that opens field {} is never closed", fields_.size() + 1));
  }
  const std::string_view text(start, at);
  fields_.push_back({escaped ? unescape(text, true) : text, true, plain});

  at = skip_spaces(at + 1, end);
  if (at == end || is_break(*at) || at_delimiter(at, end)) return at;
  if (!window_.complete() && end - at < std::ssize(delimiter_)) return end;
  throw fault(fmt::format("'{}' follows the closing quote of field {}",
                          printable({at, std::find_if(at, end, is_break)}, 20), fields_.size()))
      .hint("a quote within a quoted field is written twice");
}

const char* Scanner::skip_spaces(const char* at, const char* end) const {
  while (at < end && (*at == ' ' || *at == '\t') && !at_delimiter(at, end)) ++at;
  return at;
}

bool Scanner::at_delimiter(const char* at, const char* end) const {
  return *at == delimiter_.front() &&
         (delimiter_.size() == 1 || std::string_view(at, end).starts_with(delimiter_));
}

std::string_view Scanner::unescape(std::string_view text, bool quoted) {
  std::string& out = unescaped_.emplace_front();
  for (size_t i = 0; i < text.size(); ++i) {
    if (quoted && text[i] == dialect_.quote) {
      ++i;
    } else if (text[i] == dialect_.escape && i + 1 < text.size()) {
      const char c = text[++i];
      if (const size_t known = std::string_view("nrtbf").find(c); known != std::string::npos) {
        out += "\n\r\t\b\f"[known];
        continue;
      }
      const bool escapable = c == dialect_.escape || c == dialect_.quote || c == dialect_.comment ||
                             c == delimiter_.front() || is_space(c);
      if (!escapable) out += text[i - 1];
    }
    out += text[i];
  }
  return out;
}

}  // namespace caravan::csv
