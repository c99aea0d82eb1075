#include "clients/hazelcast/data.h"

#include <bit>

#include "base/binary.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

namespace caravan::hazelcast {
namespace {

enum Type : int32_t {
  null_type = 0,
  structure_type = -2,
  byte_type = -3,
  boolean_type = -4,
  short_type = -6,
  integer_type = -7,
  long_type = -8,
  float_type = -9,
  double_type = -10,
  string_type = -11,
  bytes_type = -12,
  java_type = -100,
  json_type = -130,
};

constexpr size_t header_size = 8;
constexpr int32_t topic_factory = -9;
constexpr int32_t topic_message_class = 2;

binary::BigWriter begin(std::string& data, Type type) {
  binary::BigWriter out(data);
  out.put<int32_t>(0);
  out.put<int32_t>(type);
  return out;
}

// MurmurHash3, x86, 32 bits, with Hazelcast's seed.
uint32_t hash(std::string_view bytes) {
  const auto scramble = [](uint32_t block) {
    return std::rotl(block * 0xCC9E2D51U, 15) * 0x1B873593U;
  };
  uint32_t state = 0x01000193;
  binary::LittleReader in(bytes);
  while (in.rest().size() >= 4)
    state = std::rotl(state ^ scramble(in.get<uint32_t>()), 13) * 5 + 0xE6546B64U;
  uint32_t tail = 0;
  for (int shift = 0; !in.done(); shift += 8) tail |= uint32_t{in.get<uint8_t>()} << shift;
  state ^= scramble(tail) ^ static_cast<uint32_t>(bytes.size());
  state = (state ^ (state >> 16)) * 0x85EBCA6BU;
  state = (state ^ (state >> 13)) * 0xC2B2AE35U;
  return state ^ (state >> 16);
}

}  // namespace

std::string serialize(const Value& value) {
  using Kind = Value::Kind;
  std::string data;
  data.reserve(value.view().size() + 16);
  switch (value.kind()) {
    case Kind::null:
      throw Error(Code::bad_message, "Hazelcast cannot hold a null body");
    case Kind::boolean:
      begin(data, boolean_type).put<uint8_t>(value.to_bool());
      break;
    case Kind::integer:
    case Kind::time:
      begin(data, long_type).put<int64_t>(value.to_integer());
      break;
    case Kind::real:
      begin(data, double_type).put<double>(value.to_real());
      break;
    case Kind::text:
      begin(data, is_utf8(value.view()) ? string_type : bytes_type).sized<int32_t>(value.view());
      break;
    case Kind::bytes:
    case Kind::stream:
      begin(data, bytes_type).sized<int32_t>(value.to_bytes());
      break;
    default:
      begin(data, json_type).sized<int32_t>(value.to_json());
  }
  return data;
}

Value deserialize(const Bytes& data) {
  binary::BigReader in(data);
  in.get<int32_t>();
  switch (const auto type = in.get<int32_t>()) {
    case null_type:
      return {};
    case byte_type:
      return in.get<int8_t>();
    case boolean_type:
      return in.get<uint8_t>() != 0;
    case short_type:
      return in.get<int16_t>();
    case integer_type:
      return in.get<int32_t>();
    case long_type:
      return in.get<int64_t>();
    case float_type:
      return double{in.get<float>()};
    case double_type:
      return in.get<double>();
    case string_type:
    case json_type:
      return Value::text(data.slice(in.sized<int32_t>()));
    case bytes_type:
      return Value::bytes(data.slice(in.sized<int32_t>()));
    default:
      throw error(
          Code::bad_message, "the item is {}, which only Java can read",
          type == java_type ? "Java-serialized" : fmt::format("of Hazelcast's type {}", type))
          .hint(
              "have its sender use a string, JSON, a byte[], or HazelcastMQ's "
              "StompLikeMessageConverter");
  }
}

int32_t partition_of(std::string_view name, int32_t partitions) {
  const std::string key = serialize(name.substr(name.find('@') + 1));
  const auto code = static_cast<int32_t>(hash(std::string_view(key).substr(header_size)));
  return code == INT32_MIN ? 0 : std::abs(code) % partitions;
}

std::string wrap_reliable(std::string_view data) {
  std::string envelope;
  binary::BigWriter out = begin(envelope, structure_type);
  out.put<uint8_t>(1);
  out.put<int32_t>(topic_factory);
  out.put<int32_t>(topic_message_class);
  out.put<int64_t>(epoch_milliseconds());
  out.put<int32_t>(null_type);
  out.sized<int32_t>(data);
  return envelope;
}

Bytes unwrap_reliable(const Bytes& envelope) {
  binary::BigReader in(envelope);
  in.bytes(header_size + 1);
  if (in.get<int32_t>() != topic_factory || in.get<int32_t>() != topic_message_class) {
    throw Error(Code::bad_message, "the item is not a reliable topic's message");
  }
  in.get<int64_t>();
  // A member that publishes adds its address: a structure's head, a port, a family and a host.
  if (in.get<int32_t>() != null_type) {
    in.bytes(9 + 4 + 1);
    in.sized<int32_t>();
  }
  return envelope.slice(in.sized<int32_t>());
}

}  // namespace caravan::hazelcast
