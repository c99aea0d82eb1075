#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "clients/cql/calendar.h"
#include "clients/cql/codec.h"
#include "clients/cql/numbers.h"

// The `put` functions return false for a value that does not fit.
namespace caravan::cql {
namespace {

using Kind = Type::Kind;
using binary::BigWriter;

template <class T>
bool put_integer(std::string& out, std::optional<int64_t> number) {
  if (!number || !std::in_range<T>(*number)) return false;
  BigWriter(out).put<T>(*number);
  return true;
}

std::optional<int64_t> integer_of(const Value& value) {
  if (value.kind() == Value::Kind::integer || value.kind() == Value::Kind::time)
    return value.to_integer();
  return parse_integer(whole_digits(trim(value.to_bytes())));
}

// From the digits, since rounding to a double first could round twice.
template <class T>
bool put_real(std::string& out, std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (failure != std::errc() || end != text.end()) return false;
  BigWriter(out).put<T>(number);
  return true;
}

bool put_uuid(std::string& out, std::string_view text, bool time_based) {
  std::string digits(text);
  std::erase(digits, '-');
  const auto bytes = from_hex(digits);
  if (!bytes || bytes->size() != 16 || (time_based && digits[12] != '1')) return false;
  out += *bytes;
  return true;
}

bool put_inet(std::string& out, const std::string& text) {
  char bytes[16];
  const bool six = text.find(':') != std::string::npos;
  if (text.find('\0') != std::string::npos) return false;
  if (inet_pton(six ? AF_INET6 : AF_INET, text.c_str(), bytes) != 1) return false;
  out.append(bytes, six ? 16 : 4);
  return true;
}

bool put_period(std::string& out, std::string_view text) {
  const auto period = parse_period(text);
  if (!period) return false;
  for (const int64_t part : {period->months, period->days, period->nanoseconds})
    write_vint(out, static_cast<uint64_t>(part) << 1 ^ static_cast<uint64_t>(part >> 63));
  return true;
}

bool put_blob(std::string& out, const Value& value) {
  if (value.kind() == Value::Kind::bytes || value.kind() == Value::Kind::stream) {
    out += value.to_bytes().view();
    return true;
  }
  const auto bytes = value.is_text() ? from_base64(value.view()) : std::nullopt;
  if (bytes) out += *bytes;
  return bytes.has_value();
}

// The types that are read from a value's text.
bool put_parsed(std::string& out, Kind kind, std::string_view text) {
  switch (kind) {
    case Kind::boolean:
      out += static_cast<char>(equals_ignoring_case(text, "true"));
      return out.back() != 0 || equals_ignoring_case(text, "false");
    case Kind::float32:
      return put_real<float>(out, text);
    case Kind::float64:
      return put_real<double>(out, text);
    case Kind::varint:
      return write_varint(out, whole_digits(text));
    case Kind::decimal:
      return write_decimal(out, text);
    case Kind::date: {
      const auto days = parse_date(text);
      return days && put_integer<uint32_t>(out, *days - INT32_MIN);
    }
    case Kind::time:
      return put_integer<int64_t>(out, parse_time(text));
    case Kind::duration:
      return put_period(out, text);
    case Kind::inet:
      return put_inet(out, std::string(text));
    default:
      return put_uuid(out, text, kind == Kind::timeuuid);
  }
}

bool put_scalar(std::string& out, Kind kind, const Value& value) {
  if (value.is_null() || value.is_list() || value.is_map()) return false;
  switch (kind) {
    case Kind::text:
    case Kind::ascii: {
      const size_t start = out.size();
      value.append_to(out);
      const std::string_view text = std::string_view(out).substr(start);
      return kind == Kind::text ? is_utf8(text)
                                : std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
    }
    case Kind::blob:
    case Kind::custom:
      return put_blob(out, value);
    case Kind::tinyint:
      return put_integer<int8_t>(out, integer_of(value));
    case Kind::smallint:
      return put_integer<int16_t>(out, integer_of(value));
    case Kind::int32:
      return put_integer<int32_t>(out, integer_of(value));
    case Kind::bigint:
    case Kind::counter:
      return put_integer<int64_t>(out, integer_of(value));
    case Kind::timestamp:
      return put_integer<int64_t>(out, integer_of(value)) ||
             put_integer<int64_t>(out, parse_timestamp(trim(value.to_bytes())));
    default:
      return put_parsed(out, kind, trim(value.to_bytes()));
  }
}

void write_sized(std::string& out, const Type& type, const Value& value) {
  BigWriter writer(out);
  const size_t start = writer.position();
  writer.put<int32_t>(0);
  encode(out, type, value);
  writer.patch<int32_t>(start, out.size() - start - 4);
}

void write_fields(std::string& out, const Type& type, const Map& fields) {
  for (const auto& entry : fields) {
    if (std::ranges::find(type.fields, entry.key.view()) != type.fields.end()) continue;
    throw error(Code::bad_message, "the type {} has no field '{}'", type.name, printable(entry.key))
        .hint(suggest(entry.key, type.fields));
  }
  for (size_t i = 0; i < type.parts.size(); ++i)
    write_cell(out, type.parts[i], fields[type.fields[i]]);
}

void write_vector(std::string& out, const Type& element, const List& items) {
  const bool packed = element.packed_size() > 0;
  std::string bytes;
  for (const Value& item : items) {
    bytes.clear();
    encode(bytes, element, item);
    if (!packed) write_vint(out, bytes.size());
    out += bytes;
  }
}

bool put_composite(std::string& out, const Type& type, const Value& value) {
  if (type.kind == Kind::map || type.kind == Kind::user) {
    if (!value.is_map()) return false;
    const Map entries = value.to_map();
    if (type.kind == Kind::user) return write_fields(out, type, entries), true;
    BigWriter(out).put<int32_t>(entries.size());
    for (const auto& [key, item] : entries) {
      write_sized(out, type.parts[0], Value::text(key));
      write_sized(out, type.parts[1], item);
    }
    return true;
  }
  if (!value.is_list()) return false;
  const List items = value.to_list();
  if (type.kind == Kind::tuple) {
    if (items.size() != type.parts.size()) return false;
    for (size_t i = 0; i < items.size(); ++i) write_cell(out, type.parts[i], items[i]);
  } else if (type.kind == Kind::vector) {
    if (items.size() != type.dimensions) return false;
    write_vector(out, type.parts[0], items);
  } else {
    BigWriter(out).put<int32_t>(items.size());
    for (const Value& item : items) write_sized(out, type.parts[0], item);
  }
  return true;
}

bool looks_like_json(const Value& value) {
  const std::string_view text = trim(value.view());
  return text.starts_with('[') || text.starts_with('{');
}

std::string spelling_hint(Kind kind) {
  switch (kind) {
    case Kind::blob:
      return "a blob takes bytes, or base64 text as JSON has it";
    case Kind::text:
      return "it must be UTF-8 text; marshal a list or map first";
    case Kind::date:
      return "write it as 2024-12-31";
    case Kind::time:
      return "write it as 23:59:59.999";
    case Kind::timestamp:
      return "write it as 2024-12-31T23:59:59Z, or as milliseconds since 1970";
    case Kind::duration:
      return "write it as 1d12h30m";
    default:
      return "";
  }
}

Error misfit(const Type& type, const Value& value) {
  std::string shown(value.kind_name());
  if (value.is_list()) {
    shown += fmt::format(" of {}", value.to_list().size());
  } else if (!value.is_null() && !value.is_map() && value.stream() == nullptr) {
    shown = "'" + printable(value.to_bytes(), 60) + "'";
  }
  return error(Code::bad_message, "{} is not a valid {}", shown, type.str())
      .hint(spelling_hint(type.kind))
      .as("com.datastax.oss.driver.api.core.type.codec.CodecNotFoundException");
}

}  // namespace

void encode(std::string& out, const Type& type, const Value& value) {
  const bool fits = type.is_scalar() ? put_scalar(out, type.kind, value)
                    : looks_like_json(value)
                        ? put_composite(out, type, Value::from_json(value.to_bytes()))
                        : put_composite(out, type, value);
  if (!fits) throw misfit(type, value);
}

void write_cell(std::string& out, const Type& type, const Value& value) {
  const bool may_be_empty =
      type.kind == Kind::text || type.kind == Kind::ascii || type.kind == Kind::blob;
  if (value.is_null() || (!may_be_empty && value.is_text() && value.view().empty()))
    return BigWriter(out).put<int32_t>(-1);
  write_sized(out, type, value);
}

}  // namespace caravan::cql
