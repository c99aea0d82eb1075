#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace caravan::csv {

enum class Quoting : uint8_t { minimal, all, all_non_null, non_numeric, none };

// How a table is spelled, and what its rows become.
struct Dialect {
  std::string delimiter;  // If empty, reading finds it and writing uses a comma.
  std::optional<char> quote = '"';
  std::optional<char> escape;
  std::optional<char> comment;
  std::optional<std::string> null_text;
  std::string record_separator = "\r\n";
  Quoting quoting = Quoting::minimal;
  std::vector<std::string> header;
  bool skip_header = false;
  bool capture_header = false;
  bool use_maps = false;
  bool ignore_header_case = false;
  bool allow_missing_names = false;
  bool skip_blank_rows = true;
  bool ignore_surrounding_spaces = false;
  bool trim = false;
  bool trailing_delimiter = false;
  bool escape_formulas = false;

  bool file_has_header() const {
    return skip_header || (header.empty() && (use_maps || capture_header));
  }
};

}  // namespace caravan::csv
