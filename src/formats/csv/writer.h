#pragma once

#include <string>

#include "caravan/value.h"
#include "formats/csv/dialect.h"

namespace caravan::csv {

// Appends a list, or a map's values, as one record.
void write_row(std::string& out, const Value& row, const Dialect& dialect);

}  // namespace caravan::csv
