#include "base/binary.h"

#include "base/error.h"
#include "base/json.h"

namespace caravan::binary {
namespace {

using Kind = Value::Kind;

// Stored data holds these letters, so they never change.
enum Tag : char {
  null_tag = 'n',
  boolean_tag = 'b',
  integer_tag = 'i',
  real_tag = 'r',
  decimal_tag = 'd',
  time_tag = 't',
  text_tag = 's',
  bytes_tag = 'x',
  list_tag = 'l',
  map_tag = 'm',
  json_tag = 'j',
};

void write_sized(LittleWriter& out, Tag tag, std::string_view bytes) {
  out.put<char>(tag);
  out.sized<uint32_t>(bytes);
}

Value read_nested(LittleReader& in, size_t depth) {
  if (depth > json::max_depth) throw Error(Code::corrupt, "a stored value is nested too deeply");
  switch (in.get<char>()) {
    case null_tag:
      return {};
    case boolean_tag:
      return in.get<uint8_t>() != 0;
    case integer_tag:
      return in.get<int64_t>();
    case real_tag:
      return in.get<double>();
    case time_tag:
      return Value::time(in.get<int64_t>());
    case decimal_tag:
      return Value::decimal(Bytes(in.sized<uint32_t>()));
    case text_tag:
      return in.sized<uint32_t>();
    case bytes_tag:
      return Value::bytes(Bytes(in.sized<uint32_t>()));
    case json_tag:
      return Value::from_json(Bytes(in.sized<uint32_t>()));
    case list_tag: {
      List list;
      for (auto count = in.get<uint32_t>(); count > 0; --count) {
        list.push_back(read_nested(in, depth + 1));
      }
      return list;
    }
    case map_tag: {
      Map map;
      for (auto count = in.get<uint32_t>(); count > 0; --count) {
        const std::string_view key = in.sized<uint32_t>();
        map.set(key, read_nested(in, depth + 1));
      }
      return map;
    }
    default:
      throw Error(Code::corrupt, "a stored value has an unknown kind");
  }
}

}  // namespace

void throw_truncated() { throw Error(Code::corrupt, "the data ends in the middle of a field"); }

void write_value(LittleWriter& out, const Value& value) {
  if (!value.json().empty()) return write_sized(out, json_tag, value.json());
  switch (value.kind()) {
    case Kind::null:
      return out.put<char>(null_tag);
    case Kind::boolean:
      out.put<char>(boolean_tag);
      return out.put<uint8_t>(value.to_bool());
    case Kind::integer:
    case Kind::time:
      out.put<char>(value.kind() == Kind::time ? time_tag : integer_tag);
      return out.put<int64_t>(value.to_integer());
    case Kind::real:
      out.put<char>(real_tag);
      return out.put<double>(value.to_real());
    case Kind::decimal:
      return write_sized(out, decimal_tag, value.view());
    case Kind::text:
      return write_sized(out, text_tag, value.view());
    case Kind::bytes:
    case Kind::stream:
      return write_sized(out, bytes_tag, value.to_bytes());
    case Kind::list: {
      const List list = value.to_list();
      out.put<char>(list_tag);
      out.put<uint32_t>(list.size());
      for (const Value& item : list) write_value(out, item);
      return;
    }
    case Kind::map: {
      const Map map = value.to_map();
      out.put<char>(map_tag);
      out.put<uint32_t>(map.size());
      for (const auto& [key, item] : map) {
        out.sized<uint32_t>(key);
        write_value(out, item);
      }
      return;
    }
  }
}

Value read_value(LittleReader& in) { return read_nested(in, 0); }

}  // namespace caravan::binary
