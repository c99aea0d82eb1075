#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/binary.h"

namespace caravan::cql {

// A column's type, as the server describes it.
struct Type {
  // The protocol's own numbers, but for `vector`, which it sends as a custom class.
  enum class Kind : uint8_t {
    custom = 0x00,
    ascii = 0x01,
    bigint = 0x02,
    blob = 0x03,
    boolean = 0x04,
    counter = 0x05,
    decimal = 0x06,
    float64 = 0x07,
    float32 = 0x08,
    int32 = 0x09,
    timestamp = 0x0B,
    uuid = 0x0C,
    text = 0x0D,
    varint = 0x0E,
    timeuuid = 0x0F,
    inet = 0x10,
    date = 0x11,
    time = 0x12,
    smallint = 0x13,
    tinyint = 0x14,
    duration = 0x15,
    list = 0x20,
    map = 0x21,
    set = 0x22,
    user = 0x30,
    tuple = 0x31,
    vector = 0x40,
  };

  // Throws Code::corrupt.
  static Type read(binary::BigReader& in);

  // As in CQL: "map<text, int>".
  std::string str() const;
  bool is_scalar() const { return kind < Kind::list; }
  // The size of each value within a vector; 0 if each carries its length.
  size_t packed_size() const;
  friend bool operator==(const Type&, const Type&) = default;

  Kind kind = Kind::blob;
  std::vector<Type> parts;          // The element; key and value; or the fields.
  std::vector<std::string> fields;  // A user type's field names.
  std::string name;                 // Of a user type, or a custom class.
  uint32_t dimensions = 0;
};

}  // namespace caravan::cql
