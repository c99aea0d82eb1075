// Layers: formats
#include <cstdlib>

#include "formats/csv/rows.h"

// The first byte chooses the dialect.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace caravan;
  if (size == 0) return 0;
  const auto dialect = std::make_shared<csv::Dialect>();
  dialect->use_maps = (data[0] & 1) != 0;
  dialect->ignore_surrounding_spaces = (data[0] & 2) != 0;
  if ((data[0] & 4) != 0) dialect->escape = '\\';
  if ((data[0] & 8) != 0) dialect->comment = '#';
  if ((data[0] & 16) != 0) dialect->delimiter = "::";
  List table;
  try {
    csv::Rows rows(std::string_view(data + 1, size - 1), dialect);
    for (Value row; rows.next(row);) table.push_back(row);
  } catch (const Error&) {
    return 0;
  }
  // Rows that are kept as JSON are later read without checks, so they must be valid.
  for (const Value& row : table) {
    if (!row.json().empty() && Value::from_json(row.to_json()) != row) std::abort();
  }
  return 0;
}
