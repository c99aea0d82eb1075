#include "broker/openwire/primitives.h"

#include "base/error.h"
#include "base/text.h"
#include "broker/openwire/codec.h"

namespace caravan::broker::openwire {
namespace {

using Kind = Value::Kind;
using Width = Property::Width;

enum class Tag : uint8_t {
  null,
  boolean,
  int8,
  character,
  int16,
  int32,
  int64,
  float64,
  float32,
  text,
  bytes,
  map,
  list,
  long_text,
};

constexpr int deepest = 64;
// A value takes one byte on the wire and some tens in memory.
constexpr size_t most_values = 1'000'000;
// A double holds this many decimal digits.
constexpr size_t exact_digits = 15;

class PrimitiveReader {
 public:
  explicit PrimitiveReader(std::string_view encoded) : in_(encoded) {}

  std::vector<Property> entries(int depth, NestedValues* nested = nullptr) {
    std::vector<Property> found;
    for (auto count = in_.get<int32_t>(); count > 0; --count) {
      std::string name(text<uint16_t>());
      const std::string_view start = in_.rest();
      Property& entry = found.emplace_back(value(depth));
      if (nested != nullptr && entry.value.kind() >= Kind::list)
        nested->set(name, Value::bytes(Bytes(start.substr(0, start.size() - in_.rest().size()))));
      entry.name = std::move(name);
    }
    return found;
  }

 private:
  template <class Size>
  std::string_view text() {
    return from_java(in_.sized<Size>(), room_);
  }

  Property value(int depth) {
    if (depth > deepest || ++values_ > most_values)
      throw Error(Code::corrupt, "a map is too deep or has too many values");
    switch (in_.get<Tag>()) {
      case Tag::null:
        return {};
      case Tag::boolean:
        return {.value = in_.get<uint8_t>() != 0};
      case Tag::int8:
        return {.value = in_.get<int8_t>(), .width = Width::int8};
      case Tag::character: {
        std::string letter;
        append_utf8(letter, in_.get<uint16_t>());
        return {.value = std::move(letter), .width = Width::character};
      }
      case Tag::int16:
        return {.value = in_.get<int16_t>(), .width = Width::int16};
      case Tag::int32:
        return {.value = in_.get<int32_t>(), .width = Width::int32};
      case Tag::int64:
        return {.value = in_.get<int64_t>()};
      case Tag::float64:
        return {.value = in_.get<double>()};
      case Tag::float32:
        return {.value = double{in_.get<float>()}, .width = Width::float32};
      case Tag::text:
        return {.value = text<uint16_t>()};
      case Tag::long_text:
        return {.value = text<uint32_t>()};
      case Tag::bytes:
        return {.value = Value::bytes(Bytes(in_.sized<uint32_t>()))};
      case Tag::map: {
        Map map;
        for (Property& entry : entries(depth + 1)) map.set(entry.name, std::move(entry.value));
        return {.value = std::move(map)};
      }
      case Tag::list: {
        List list;
        for (auto count = in_.get<int32_t>(); count > 0; --count)
          list.push_back(value(depth + 1).value);
        return {.value = std::move(list)};
      }
    }
    throw Error(Code::corrupt, "a map has a value of an unknown type");
  }

  binary::BigReader in_;
  std::string room_;
  size_t values_ = 0;
};

class PrimitiveWriter {
 public:
  explicit PrimitiveWriter(std::string& out) : out_(out) {}

  void key(std::string_view name) { write_short_text(out_, to_java(name, room_)); }

  void value(const Value& value, Width width) {
    switch (value.kind()) {
      case Kind::null:
        return out_.put<Tag>(Tag::null);
      case Kind::boolean:
        return tagged<uint8_t>(Tag::boolean, value.to_bool());
      case Kind::integer:
      case Kind::time:
        if (width == Width::int8) return tagged<int8_t>(Tag::int8, value.to_integer());
        if (width == Width::int16) return tagged<int16_t>(Tag::int16, value.to_integer());
        if (width == Width::int32) return tagged<int32_t>(Tag::int32, value.to_integer());
        return tagged<int64_t>(Tag::int64, value.to_integer());
      case Kind::decimal:
        if (value.view().size() > exact_digits + 1) return text(value.view());
        [[fallthrough]];
      case Kind::real:
        if (width == Width::float32) return tagged<float>(Tag::float32, value.to_real());
        return tagged<double>(Tag::float64, value.to_real());
      case Kind::text:
        return width == Width::character ? character(value.view()) : text(value.view());
      case Kind::bytes:
      case Kind::stream:
        out_.put<Tag>(Tag::bytes);
        return out_.sized<int32_t>(value.to_bytes());
      case Kind::list: {
        const List list = value.to_list();
        tagged<int32_t>(Tag::list, list.size());
        for (const Value& item : list) nested(item);
        return;
      }
      case Kind::map: {
        const Map map = value.to_map();
        tagged<int32_t>(Tag::map, map.size());
        for (const auto& [name, item] : map) {
          key(name);
          nested(item);
        }
      }
    }
  }

 private:
  void nested(const Value& item) {
    ++depth_;
    value(item, width_for(item));
    --depth_;
  }

  template <class T>
  void tagged(Tag tag, auto number) {
    out_.put<Tag>(tag);
    out_.put<T>(number);
  }

  // Clients write modified UTF-8, but read a value that is not nested as real UTF-8.
  void text(std::string_view utf8) {
    const std::string_view java = depth_ == 0 && is_utf8(utf8) ? utf8 : to_java(utf8, room_);
    java.size() < INT16_MAX / 4 ? tagged<uint16_t>(Tag::text, java.size())
                                : tagged<int32_t>(Tag::long_text, java.size());
    out_.bytes(java);
  }

  // One to three bytes of UTF-8.
  void character(std::string_view letter) {
    uint32_t code = 0;
    for (const uint8_t byte : letter) code = code << 6 | (byte & (0x7FU >> std::countl_one(byte)));
    tagged<uint16_t>(Tag::character, code);
  }

  binary::BigWriter out_;
  int depth_ = 0;
  std::string room_;
};

}  // namespace

std::vector<Property> read_primitives(std::string_view encoded, NestedValues* nested) {
  if (encoded.empty()) return {};
  return PrimitiveReader(encoded).entries(0, nested);
}

void write_primitives(std::string& out, std::span<const Property> entries,
                      const NestedValues& nested) {
  binary::BigWriter(out).put<int32_t>(entries.size());
  PrimitiveWriter writer(out);
  for (const Property& entry : entries) {
    writer.key(entry.name);
    const Value* encoded = entry.value.kind() >= Kind::list ? nested.find(entry.name) : nullptr;
    encoded != nullptr ? void(out += encoded->view()) : writer.value(entry.value, entry.width);
  }
}

Width width_for(const Value& value) {
  const bool is_int = value.kind() == Kind::integer && std::in_range<int32_t>(value.to_integer());
  return is_int ? Width::int32 : Width::natural;
}

void write_short_text(binary::BigWriter& out, std::string_view text) {
  if (text.size() > UINT16_MAX)
    throw Error(Code::bad_message, "OpenWire allows a header or a name only 65,535 bytes");
  out.sized<uint16_t>(text);
}

}  // namespace caravan::broker::openwire
