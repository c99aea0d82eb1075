#include "broker/openwire/translator.h"

#define ZLIB_CONST
#include <zlib.h>

#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "broker/openwire/codec.h"
#include "broker/openwire/primitives.h"

namespace caravan::broker::openwire {
namespace {

using Body = Message::Body;

// In the order of Message::Body.
constexpr std::array types = {Type::bytes_message, Type::text_message,   Type::plain_message,
                              Type::map_message,   Type::stream_message, Type::object_message,
                              Type::blob_message};

// The first byte of the extensions that are written here. The NestedValues follow.
constexpr char with_content = 'W';
constexpr char with_null_text = 'N';

std::string inflated(std::string_view packed, size_t limit) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw Error(Code::unavailable, "out of memory");
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  std::string plain;
  int status = Z_OK;
  while (status == Z_OK && plain.size() <= limit) {
    plain.resize(std::min(2 * plain.size() + 4096, limit + 1));
    stream.next_out = reinterpret_cast<Bytef*>(plain.data() + stream.total_out);
    stream.avail_out = static_cast<uInt>(plain.size() - stream.total_out);
    status = inflate(&stream, Z_NO_FLUSH);
    plain.resize(stream.total_out);
  }
  if (status == Z_STREAM_END) return plain;
  throw error(Code::corrupt, "its compressed body is damaged, or over the limit of {} bytes",
              limit);
}

Bytes body_of(WireMessage& wire, size_t limit) {
  std::string plain;
  if (wire.type == Type::blob_message) {
    Encoder{plain}(wire.blob_url, wire.blob_type, wire.blob_is_brokers);
    return Bytes(std::move(plain));
  }
  binary::BigReader content(wire.content.data);
  if (wire.compressed && !content.done()) {
    // A BytesMessage states its size, and deflates the spare room of its buffer too.
    const size_t size = wire.type == Type::bytes_message ? content.get<uint32_t>() : SIZE_MAX;
    plain = inflated(content.rest(), 2 * limit);
    plain.resize(std::min(plain.size(), size));
    content = binary::BigReader(plain);
  }
  if (wire.type != Type::text_message || content.done()) return Bytes(content.rest());
  const auto size = content.get<int32_t>();
  wire.content.present = size >= 0;
  std::string room;
  return Bytes(from_java(content.bytes(std::max(size, 0)), room));
}

std::string to_text(const MessageId& id) {
  if (id.text.empty()) return to_text(id.producer) + ':' + std::to_string(id.sequence);
  std::string room;
  return std::string(id.text.starts_with("ID:") ? "" : "ID:").append(from_java(id.text, room));
}

MessageId parse_id(JavaText text) {
  MessageId id{.producer = {Type::producer_id, text}};
  JavaText& rest = id.producer.connection;
  for (int64_t* part : {&id.sequence, &id.producer.value, &id.producer.session}) {
    const size_t colon = rest.rfind(':');
    const auto number = parse_integer(rest.substr(colon + 1));
    if (colon == 0 || colon == JavaText::npos || !number) return {text, {Type::producer_id, text}};
    *part = *number;
    rest = rest.substr(0, colon);
  }
  return id;
}

// Camel sends a map as a MapMessage. Anyone can set the mark, so the text may not be JSON.
std::optional<Map> map_of_route(const Message& message) try {
  if (!message.body.view().starts_with('{') || message.property(json_body).is_null()) return {};
  return Value::from_json(message.body).to_map();
} catch (const Error&) {
  return {};
}

}  // namespace

std::string to_text(const Id& producer) {
  std::string room;
  return fmt::format("{}:{}:{}", from_java(producer.connection, room), producer.session,
                     producer.value);
}

Message to_message(WireMessage& wire, size_t limit) try {
  NestedValues nested;
  Message message{
      .destination = std::move(wire.destination),
      .body_type = static_cast<Body>(std::ranges::find(types, wire.type) - types.begin()),
      .body = body_of(wire, limit),
      .properties = read_primitives(wire.properties.data, &nested),
      .persistent = wire.persistent,
      .priority = wire.priority,
      .timestamp = wire.timestamp,
      .expires = wire.expires,
      .id = to_text(wire.id),
      .correlation_id = std::move(wire.correlation_id),
      .reply_to = std::move(wire.reply_to),
      .type = std::move(wire.jms_type),
      .group = std::move(wire.group),
      .group_sequence = wire.group_sequence,
      .user = std::move(wire.user),
      .original_destination = std::move(wire.original_destination),
  };
  const bool is_null_text = wire.type == Type::text_message && !wire.content.present;
  if (is_null_text || !nested.empty()) {
    std::string extension(1, is_null_text ? with_null_text : with_content);
    binary::LittleWriter out(extension);
    binary::write_value(out, nested);
    message.extension = Bytes(std::move(extension));
  }
  return message;
} catch (const Error& cause) {
  throw error(Code::bad_message, "the message cannot be read: {}", cause.message())
      .as("javax.jms.MessageFormatException");
}

WireMessage Outbound::to_wire(const Message& message) {
  const MessageId id = parse_id(to_java(message.id, id_));
  WireMessage wire{
      .type = types[static_cast<size_t>(message.body_type)],
      .producer = id.producer,
      .destination = message.destination,
      .original_destination = message.original_destination,
      .id = id,
      .group = message.group,
      .group_sequence = message.group_sequence,
      .correlation_id = message.correlation_id,
      .persistent = message.persistent,
      .expires = message.expires,
      .priority = message.priority,
      .reply_to = message.reply_to,
      .timestamp = message.timestamp,
      .jms_type = message.type,
      .user = message.user,
      .arrived = message.timestamp,
  };
  const char form = message.extension.empty() ? '\0' : message.extension.data()[0];
  if (form != with_null_text) set_content(message, wire);
  if (message.properties.empty()) return wire;

  NestedValues nested;
  if (form == with_content || form == with_null_text) {
    binary::LittleReader in(message.extension.view().substr(1));
    nested = binary::read_value(in).to_map();
  }
  properties_.clear();
  if (wire.type == Type::map_message && message.body_type == Body::text) {
    std::vector<Property> others = message.properties;
    std::erase_if(others, [](const Property& property) { return property.name == json_body; });
    write_primitives(properties_, others, nested);
  } else {
    write_primitives(properties_, message.properties, nested);
  }
  wire.properties = {true, properties_};
  return wire;
}

void Outbound::set_content(const Message& message, WireMessage& wire) {
  std::string().swap(content_);  // It may have grown large.
  if (message.body_type == Body::blob) {
    Decoder{message.body}(wire.blob_url, wire.blob_type, wire.blob_is_brokers);
  } else if (message.body_type != Body::text) {
    wire.content = {!message.body.empty(), message.body};
  } else if (const auto map = map_of_route(message)) {
    std::vector<Property> entries;
    for (const auto& [name, value] : *map) entries.push_back({name.str(), value, width_for(value)});
    write_primitives(content_, entries);
    wire.type = Type::map_message;
    wire.content = {true, content_};
  } else {
    const JavaText text = to_java(message.body, content_);
    binary::store<std::endian::big>(text_size_.data(), static_cast<int32_t>(text.size()));
    wire.content = {true, {text_size_.data(), text_size_.size()}, text};
  }
}

}  // namespace caravan::broker::openwire
