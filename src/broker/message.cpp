#include "broker/message.h"

#include <algorithm>

#include "caravan/error.h"

namespace caravan::broker {
namespace {

constexpr std::array texts = {&Message::id,    &Message::correlation_id, &Message::type,
                              &Message::group, &Message::user,           &Message::producer};
constexpr std::array places = {&Message::destination, &Message::reply_to,
                               &Message::original_destination};
constexpr std::array numbers = {&Message::timestamp, &Message::expires,
                                &Message::producer_sequence};

template <class Enum>
Enum read_enum(binary::LittleReader& in, Enum last) {
  const auto value = static_cast<Enum>(in.get<uint8_t>());
  if (value > last) throw Error(Code::corrupt, "a stored message has a field of an unknown kind");
  return value;
}

}  // namespace

const Value& Message::property(std::string_view name) const {
  static const Value absent;
  const auto found = std::ranges::find(properties, name, &Property::name);
  return found != properties.end() ? found->value : absent;
}

void Message::set_property(std::string_view name, Value value, Property::Width width) {
  Property property{std::string(name), std::move(value), width};
  const auto found = std::ranges::find(properties, name, &Property::name);
  (found != properties.end() ? *found : properties.emplace_back()) = std::move(property);
}

void Message::erase_property(std::string_view name) {
  std::erase_if(properties, [&](const Property& property) { return property.name == name; });
}

size_t Message::weight() const {
  size_t bytes = sizeof(Message) + body.size() + extension.size();
  for (const auto text : texts) bytes += (this->*text).size();
  for (const auto place : places) bytes += (this->*place).name.size();
  for (const Property& item : properties)
    bytes += sizeof item + item.name.size() + item.value.weight();
  return bytes;
}

void write_destination(binary::LittleWriter& out, const Destination& destination) {
  out.put<uint8_t>(destination.kind);
  out.sized<uint32_t>(destination.name);
}

Destination read_destination(binary::LittleReader& in) {
  const auto kind = read_enum(in, Destination::Kind::temporary_topic);
  return {kind, std::string(in.sized<uint32_t>())};
}

void write_head(binary::LittleWriter& out, const Message& message) {
  out.put<uint8_t>(message.body_type);
  out.put<uint8_t>(message.persistent);
  out.put<uint8_t>(message.priority);
  out.put<int32_t>(message.group_sequence);
  for (const auto number : numbers) out.put<int64_t>(message.*number);
  for (const auto text : texts) out.sized<uint32_t>(message.*text);
  for (const auto place : places) write_destination(out, message.*place);
  out.sized<uint32_t>(message.extension);
  out.put<uint32_t>(message.properties.size());
  for (const auto& [name, value, width] : message.properties) {
    out.sized<uint32_t>(name);
    out.put<uint8_t>(width);
    binary::write_value(out, value);
  }
}

Message read_message(const Bytes& stored) {
  binary::LittleReader in(stored);
  Message message;
  message.body_type = read_enum(in, Message::Body::blob);
  message.persistent = in.get<uint8_t>() != 0;
  message.priority = in.get<uint8_t>();
  message.group_sequence = in.get<int32_t>();
  for (const auto number : numbers) message.*number = in.get<int64_t>();
  for (const auto text : texts) message.*text = in.sized<uint32_t>();
  for (const auto place : places) message.*place = read_destination(in);
  message.extension = Bytes(in.sized<uint32_t>());
  for (auto count = in.get<uint32_t>(); count > 0; --count) {
    Property& property = message.properties.emplace_back();
    property.name = in.sized<uint32_t>();
    property.width = read_enum(in, Property::Width::character);
    property.value = binary::read_value(in);
  }
  message.body = stored.slice(in.rest()).compact();
  return message;
}

}  // namespace caravan::broker
