#pragma once

#include <array>
#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "caravan/error.h"
#include "formats/csv/dialect.h"
#include "formats/text_window.h"

namespace caravan::csv {

struct Field {
  std::string_view text;
  bool quoted = false;
  bool plain = false;  // It is known to be ASCII that JSON would not escape.
};

// Cuts text into records and fields. Lines may end in LF, CRLF or CR.
class Scanner {
 public:
  // `dialect` must outlive the scanner.
  Scanner(TextWindow window, const Dialect& dialect, std::string delimiter);

  // Moves to the next record that is not a comment. False at the end.
  bool next();
  // Valid until next().
  const std::vector<Field>& fields() const { return fields_; }
  // How many of them hold more than white space.
  size_t filled() const;
  bool blank() const;
  // `problem`, placed at the present record.
  Error fault(std::string_view problem) const;

 private:
  // These return where they stopped. `end` means that more text may be needed.
  const char* scan_record(const char* at, const char* end);
  const char* scan_bare(const char* at, const char* end);
  const char* scan_quoted(const char* at, const char* end);
  const char* skip_spaces(const char* at, const char* end) const;
  bool at_delimiter(const char* at, const char* end) const;
  std::string_view unescape(std::string_view text, bool quoted);

  TextWindow window_;
  const Dialect& dialect_;
  std::string delimiter_;
  std::array<bool, 256> special_;  // Bytes that may end a field, or make it not plain.
  std::vector<Field> fields_;
  std::forward_list<std::string> unescaped_;
  uint64_t record_ = 0;
  uint64_t line_ = 0;
  uint64_t inner_lines_ = 0;  // Line breaks within the present record.
};

}  // namespace caravan::csv
