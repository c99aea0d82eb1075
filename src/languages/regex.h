#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace caravan {

// A regular expression over UTF-8, with the methods of Java's String. Copies are cheap, and any
// thread may use one. Bytes that are not UTF-8 match nothing. A match that takes too many steps
// throws Code::bad_message.
class Regex {
 public:
  enum class Case : uint8_t { exact, ignored };

  // Throws Code::bad_config, naming the column, if the pattern is malformed.
  explicit Regex(std::string_view pattern, Case letter_case = Case::exact);

  // Whether the whole of `text` matches.
  bool matches(std::string_view text) const;
  // The first match that starts at `from` or later, as a part of `text`.
  std::optional<std::string_view> search(std::string_view text, size_t from = 0) const;
  // As String.split: at most `limit` parts if that is positive; with 0, no empty parts at the end.
  std::vector<std::string_view> split(std::string_view text, int64_t limit = 0) const;
  // `replacement` may hold $1 and ${name}; a backslash makes the next character plain.
  std::string replace_all(std::string_view text, std::string_view replacement) const;
  std::string replace_first(std::string_view text, std::string_view replacement) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace caravan
