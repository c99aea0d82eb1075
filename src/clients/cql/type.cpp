#include "clients/cql/type.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace caravan::cql {
namespace {

using Kind = Type::Kind;

constexpr int max_depth = 64;
constexpr uint32_t max_packed_size = 1 << 28;

struct Spelling {
  Kind kind;
  std::string_view cql;
  std::string_view java_class;
  size_t packed_size = 0;
};

constexpr Spelling spellings[] = {
    {Kind::ascii, "ascii", "AsciiType"},
    {Kind::bigint, "bigint", "LongType", 8},
    {Kind::blob, "blob", "BytesType"},
    {Kind::boolean, "boolean", "BooleanType", 1},
    {Kind::counter, "counter", "CounterColumnType"},
    {Kind::decimal, "decimal", "DecimalType"},
    {Kind::float64, "double", "DoubleType", 8},
    {Kind::float32, "float", "FloatType", 4},
    {Kind::int32, "int", "Int32Type", 4},
    {Kind::timestamp, "timestamp", "TimestampType", 8},
    {Kind::uuid, "uuid", "UUIDType", 16},
    {Kind::text, "text", "UTF8Type"},
    {Kind::varint, "varint", "IntegerType"},
    {Kind::timeuuid, "timeuuid", "TimeUUIDType", 16},
    {Kind::inet, "inet", "InetAddressType"},
    {Kind::date, "date", "SimpleDateType"},
    {Kind::time, "time", "TimeType"},
    {Kind::smallint, "smallint", "ShortType"},
    {Kind::tinyint, "tinyint", "ByteType"},
    {Kind::duration, "duration", "DurationType"},
    {Kind::list, "list", "ListType"},
    {Kind::map, "map", "MapType"},
    {Kind::set, "set", "SetType"},
    {Kind::user, "", "UserType"},
    {Kind::tuple, "tuple", "TupleType"},
    {Kind::vector, "vector", "VectorType"},
};

const Spelling* spelling_of(Kind kind) {
  const auto* found = std::ranges::find(spellings, kind, &Spelling::kind);
  return found == std::end(spellings) ? nullptr : found;
}

void require(bool holds) {
  if (!holds) throw Error(Code::corrupt, "the server sent a column type that makes no sense");
}

// "A(b, C(d, e))" has the arguments "b" and "C(d, e)".
std::vector<std::string_view> arguments_of(std::string_view text) {
  std::vector<std::string_view> arguments;
  size_t start = 0;
  for (size_t at = 0, depth = 0; at < text.size(); ++at) {
    if (text[at] == '(' && depth++ == 0) start = at + 1;
    if (depth == 1 && (text[at] == ',' || text[at] == ')')) {
      arguments.push_back(trim(text.substr(start, at - start)));
      start = at + 1;
    }
    if (text[at] == ')') require(depth-- > 0);
  }
  return arguments;
}

// Version 4 of the protocol has no number for durations and vectors, and names their Java class.
Type from_class(std::string_view text, int depth) {
  require(depth < max_depth);
  std::string_view name = text.substr(0, text.find('('));
  name.remove_prefix(name.rfind('.') + 1);
  const auto arguments = arguments_of(text);
  if (name == "FrozenType" || name == "ReversedType") {
    require(arguments.size() == 1);
    return from_class(arguments[0], depth + 1);
  }
  const auto* known = std::ranges::find(spellings, name, &Spelling::java_class);
  if (known == std::end(spellings)) return {.kind = Kind::custom, .name = std::string(text)};

  Type type{known->kind};
  if (type.kind == Kind::vector) {
    require(arguments.size() == 2);
    type.parts.push_back(from_class(arguments[0], depth + 1));
    const int64_t dimensions = parse_integer(arguments[1]).value_or(0);
    require(dimensions > 0 && dimensions <= max_packed_size);
    type.dimensions = static_cast<uint32_t>(dimensions);
    require(type.packed_size() <= max_packed_size);
  } else if (type.kind == Kind::user) {
    require(arguments.size() >= 2);
    type.name = from_hex(arguments[1]).value_or("");
    for (const std::string_view field : std::span(arguments).subspan(2)) {
      const size_t colon = field.find(':');
      type.fields.push_back(from_hex(field.substr(0, colon)).value_or(""));
      type.parts.push_back(from_class(field.substr(colon + 1), depth + 1));
    }
  } else if (!type.is_scalar()) {
    require(type.kind == Kind::tuple || arguments.size() == (type.kind == Kind::map ? 2 : 1));
    for (const std::string_view part : arguments) type.parts.push_back(from_class(part, depth + 1));
  }
  return type;
}

Type read_type(binary::BigReader& in, int depth) {
  const auto id = in.get<uint16_t>();
  if (id == 0) return from_class(in.sized<uint16_t>(), depth);
  Type type{static_cast<Kind>(id)};
  require(depth < max_depth && id <= static_cast<int>(Kind::tuple) && spelling_of(type.kind));
  if (type.is_scalar()) return type;

  size_t parts = type.kind == Kind::map ? 2 : 1;
  if (type.kind == Kind::user) {
    in.sized<uint16_t>();  // Its keyspace.
    type.name = in.sized<uint16_t>();
  }
  if (type.kind >= Kind::user) parts = in.get<uint16_t>();
  for (size_t i = 0; i < parts; ++i) {
    if (type.kind == Kind::user) type.fields.emplace_back(in.sized<uint16_t>());
    type.parts.push_back(read_type(in, depth + 1));
  }
  return type;
}

}  // namespace

Type Type::read(binary::BigReader& in) { return read_type(in, 0); }

std::string Type::str() const {
  if (kind == Kind::custom || kind == Kind::user) return name;
  const std::string_view head = spelling_of(kind)->cql;
  if (is_scalar()) return std::string(head);
  std::vector<std::string> inner;
  for (const Type& part : parts) inner.push_back(part.str());
  if (kind == Kind::vector) inner.push_back(std::to_string(dimensions));
  return fmt::format("{}<{}>", head, join(inner, ", "));
}

size_t Type::packed_size() const {
  if (kind == Kind::vector) return parts[0].packed_size() * dimensions;
  return kind == Kind::custom ? 0 : spelling_of(kind)->packed_size;
}

}  // namespace caravan::cql
