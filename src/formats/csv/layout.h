#pragma once

#include <string>

#include "formats/csv/dialect.h"
#include "formats/text_window.h"

namespace caravan::csv {

// What the start of a file shows about how it was saved.
struct Layout {
  std::string delimiter;
  size_t title_rows = 0;  // Rows above the header, leaving out blank ones.
};

// Skips a spreadsheet's "sep=;" line. Throws if two delimiters fit equally well.
Layout find_layout(TextWindow& window, const Dialect& dialect);

}  // namespace caravan::csv
