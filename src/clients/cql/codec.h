#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "caravan/value.h"
#include "clients/cql/type.h"

// Between cells and values, and so between CQL and JSON. Decoding a cell, writing it as JSON,
// reading that and encoding it gives the same cell.
//
//   numbers                          numbers, with all their digits
//   blob                             bytes, or base64 text
//   timestamp                        a time, milliseconds, or ISO 8601 text
//   uuid, inet, date, time, duration text
//   list, set, tuple, vector         a list
//   map, user type                   a map; keys that are not text are written as in JSON
namespace caravan::cql {

// One value's bytes. None is null.
using Cell = std::optional<std::string_view>;

// A length, then that many bytes.
inline Cell read_cell(binary::BigReader& in) {
  const auto size = in.get<int32_t>();
  return size < 0 ? Cell() : in.bytes(size);
}

// Text and bytes in the result share `buffer`, in which the cell must lie. An empty cell is null,
// unless it is text or a blob. Throws Code::corrupt.
Value decode(const Type& type, Cell cell, const Bytes& buffer);
inline Value decode(const Type& type, const Bytes& cell) { return decode(type, cell.view(), cell); }

// Appends the cell's bytes. Text is parsed as the type, and as JSON for a collection. A value that
// does not fit is never rounded or cut, unless the type is float, double or timestamp: that throws
// Code::bad_message.
void encode(std::string& out, const Type& type, const Value& value);
// The same with its length before it. Null is allowed; empty text is null unless the type is text
// or a blob.
void write_cell(std::string& out, const Type& type, const Value& value);

}  // namespace caravan::cql
