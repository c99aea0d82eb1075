#include <arpa/inet.h>

#include <charconv>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "clients/cql/calendar.h"
#include "clients/cql/codec.h"
#include "clients/cql/numbers.h"

namespace caravan::cql {
namespace {

using Kind = Type::Kind;

void require(bool holds, const Type& type) {
  if (!holds) throw error(Code::corrupt, "a stored value is not a valid {}", printable(type.str()));
}

template <class T>
T fixed(const Type& type, std::string_view cell) {
  require(cell.size() == sizeof(T), type);
  return binary::load<T, std::endian::big>(cell.data());
}

// The double with the float's shortest digits, so that 0.1 does not become 0.10000000149.
double widen(float number) {
  if (!std::isfinite(number)) return number;
  char digits[32];
  double wide = 0;
  std::from_chars(
      digits, std::to_chars(digits, std::end(digits), number, std::chars_format::scientific).ptr,
      wide);
  return wide;
}

Value uuid_text(std::string_view cell) {
  char* out = nullptr;
  Bytes text = Bytes::allocate(36, out);
  for (size_t i = 0; i < 16; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) *out++ = '-';
    *out++ = "0123456789abcdef"[(cell[i] >> 4) & 15];
    *out++ = "0123456789abcdef"[cell[i] & 15];
  }
  return Value::text(std::move(text));
}

Value period_text(const Type& type, std::string_view cell) {
  binary::BigReader in(cell);
  const auto next = [&] {
    const uint64_t zigzag = read_vint(in);
    return static_cast<int64_t>((zigzag >> 1) ^ -(zigzag & 1));
  };
  const Period period{next(), next(), next()};
  const auto [least, most] = std::minmax({period.months, period.days, period.nanoseconds});
  require((least >= 0 || most <= 0) && std::in_range<int32_t>(period.months) &&
              std::in_range<int32_t>(period.days),
          type);
  return format_period(period);
}

Bytes key_text(const Value& key) {
  if (key.is_text()) return key.to_bytes();
  if (key.kind() == Value::Kind::bytes) return Bytes(to_base64(key.view()));
  return key.kind() == Value::Kind::real ? key.to_bytes() : key.to_json();
}

Value decode_composite(const Type& type, std::string_view cell, const Bytes& buffer) {
  binary::BigReader in(cell);
  const auto next = [&](const Type& part) { return decode(part, read_cell(in), buffer); };
  // A value written before its type gained fields ends early.
  const auto field = [&](const Type& part) { return in.done() ? Value() : next(part); };
  List list;
  Map map;
  switch (type.kind) {
    case Kind::map:
      for (auto count = in.get<int32_t>(); count > 0; --count) {
        const Bytes key = key_text(next(type.parts[0]));
        map.set(key, next(type.parts[1]));
      }
      return map;
    case Kind::user:
      for (size_t i = 0; i < type.parts.size(); ++i) map.set(type.fields[i], field(type.parts[i]));
      return map;
    case Kind::tuple:
      for (const Type& part : type.parts) list.push_back(field(part));
      return list;
    case Kind::vector: {
      const size_t size = type.parts[0].packed_size();
      for (uint32_t i = 0; i < type.dimensions; ++i)
        list.push_back(decode(type.parts[0], in.bytes(size > 0 ? size : read_vint(in)), buffer));
      return list;
    }
    default:
      for (auto count = in.get<int32_t>(); count > 0; --count) list.push_back(next(type.parts[0]));
      return list;
  }
}

}  // namespace

Value decode(const Type& type, Cell cell, const Bytes& buffer) {
  if (!cell) return {};
  const std::string_view bytes = *cell;
  if (type.kind == Kind::text || type.kind == Kind::ascii) return Value::text(buffer.slice(bytes));
  if (type.kind == Kind::blob || type.kind == Kind::custom)
    return Value::bytes(buffer.slice(bytes));
  if (bytes.empty()) return {};

  switch (type.kind) {
    case Kind::boolean:
      return fixed<int8_t>(type, bytes) != 0;
    case Kind::tinyint:
      return fixed<int8_t>(type, bytes);
    case Kind::smallint:
      return fixed<int16_t>(type, bytes);
    case Kind::int32:
      return fixed<int32_t>(type, bytes);
    case Kind::bigint:
    case Kind::counter:
      return fixed<int64_t>(type, bytes);
    case Kind::float32:
      return widen(fixed<float>(type, bytes));
    case Kind::float64:
      return fixed<double>(type, bytes);
    case Kind::varint: {
      std::string digits = varint_digits(bytes);
      if (const auto small = parse_integer(digits)) return *small;
      return Value::decimal(Bytes(std::move(digits)));
    }
    case Kind::decimal:
      return Value::decimal(Bytes(decimal_digits(bytes)));
    case Kind::timestamp:
      return Value::time(fixed<int64_t>(type, bytes));
    case Kind::date:
      return format_date(int64_t{fixed<uint32_t>(type, bytes)} + INT32_MIN);
    case Kind::time: {
      const auto nanoseconds = fixed<int64_t>(type, bytes);
      require(nanoseconds >= 0 && nanoseconds < 86'400'000'000'000, type);
      return format_time(nanoseconds);
    }
    case Kind::duration:
      return period_text(type, bytes);
    case Kind::uuid:
    case Kind::timeuuid:
      require(bytes.size() == 16, type);
      return uuid_text(bytes);
    case Kind::inet: {
      require(bytes.size() == 4 || bytes.size() == 16, type);
      char text[INET6_ADDRSTRLEN];
      return inet_ntop(bytes.size() == 4 ? AF_INET : AF_INET6, bytes.data(), text, sizeof text);
    }
    default:
      return decode_composite(type, bytes, buffer);
  }
}

}  // namespace caravan::cql
