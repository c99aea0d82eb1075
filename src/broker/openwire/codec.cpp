#include "broker/openwire/codec.h"

#include "base/error.h"
#include "base/text.h"
#include "broker/openwire/primitives.h"

namespace caravan::broker::openwire {
namespace {

constexpr std::string_view magic = "\1ActiveMQ";  // With the type byte.
constexpr int32_t newest_version = 12;
constexpr int32_t oldest_version = 11;
constexpr Duration longest_silence = 30s;
constexpr std::string_view silence_option = "MaxInactivityDuration";

[[noreturn]] void throw_unexpected(Type type) {
  throw error(Code::corrupt, "an OpenWire object of type {} is out of place",
              static_cast<int>(type));
}

// Whether all bytes are 1 to 127. It has no early exit, so that it is vectorized.
bool is_plain(std::string_view text) {
  uint8_t seen = 0;
  for (const char c : text) seen |= static_cast<uint8_t>(c | (c - 1));
  return seen < 0x80;
}

constexpr uint32_t malformed = UINT32_MAX;

// Takes one sequence of UTF-8 or of modified UTF-8, or one byte if it is neither.
uint32_t take_code_point(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto size = static_cast<size_t>(std::countl_one(lead));
  text.remove_prefix(1);
  if (size == 0) return lead;
  if (size == 1 || size > 4 || text.size() < size - 1) return malformed;
  uint32_t code = lead & (0x7FU >> size);
  for (const char c : text.substr(0, size - 1)) {
    if ((c & 0xC0) != 0x80) return malformed;
    code = code << 6 | (c & 0x3F);
  }
  text.remove_prefix(size - 1);
  return code <= 0x10FFFF ? code : malformed;
}

void append_code(std::string& out, uint32_t code) {
  if (code >> 11 != 0xD800 >> 11) return append_utf8(out, code);
  out += {'\xED', static_cast<char>(0x80 | (code >> 6 & 0x3F)),
          static_cast<char>(0x80 | (code & 0x3F))};
}

}  // namespace

std::string_view from_java(JavaText text, std::string& room) {
  if (is_plain(text)) return text;
  room.clear();
  while (!text.empty()) {
    uint32_t code = take_code_point(text);
    if (code == malformed) throw Error(Code::corrupt, "a string is not in modified UTF-8");
    if (std::string_view rest = text; code >> 10 == 0xD800 >> 10 && !rest.empty()) {
      if (const uint32_t low = take_code_point(rest); low >> 10 == 0xDC00 >> 10) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
        text = rest;
      }
    }
    append_code(room, code);
  }
  return room;
}

JavaText to_java(std::string_view text, std::string& room) {
  if (is_plain(text)) return text;
  room.clear();
  while (!text.empty()) {
    const uint32_t code = take_code_point(text);
    if (code == 0) {
      room += "\xC0\x80";
    } else if (code == malformed) {
      append_code(room, 0xFFFD);
    } else if (code >= 0x10000) {
      append_code(room, 0xD800 + ((code - 0x10000) >> 10));
      append_code(room, 0xDC00 + (code & 0x3FF));
    } else {
      append_code(room, code);
    }
  }
  return room;
}

Header Decoder::header() {
  Header header;
  (*this)(header.type, header.id, header.wants_response);
  return header;
}

void Decoder::get(JavaText& text) { text = present() ? in_.sized<uint16_t>() : JavaText(); }

void Decoder::get(std::string& text) {
  if (!present()) return;
  std::string room;
  text = from_java(in_.sized<uint16_t>(), room);
}

void Decoder::get(Octets& octets) {
  if (present()) octets = {true, in_.sized<uint32_t>()};
}

void Decoder::get(Path& /*path*/) {
  for (int count = present() ? in_.get<uint16_t>() : 0; count > 0; --count) (*this)(Id{});
}

void Decoder::get(Attachment& /*attachment*/) {
  static constexpr std::array<char, 64> nulls{};
  if (present()) in_ = binary::BigReader({nulls.data(), nulls.size()});
}

void Decoder::get(Id& id) {
  id.type = nested();
  if (id.type == Type::null) return;
  if (id.type < Type::connection_id || id.type > Type::broker_id) throw_unexpected(id.type);
  get(id.connection);
  if (id.type == Type::session_id) get(id.session);
  if (id.type == Type::consumer_id) (*this)(id.session, id.value);
  if (id.type == Type::producer_id) (*this)(id.value, id.session);
}

void Decoder::get(Destination& destination) {
  const Type type = nested();
  if (type == Type::null) return;
  destination.kind =
      static_cast<Destination::Kind>(static_cast<int>(type) - static_cast<int>(Type::queue));
  if (destination.kind > Destination::Kind::temporary_topic) throw_unexpected(type);
  get(destination.name);
}

void Decoder::get(TransactionId& id) {
  if (!present()) return;
  const std::string_view start = in_.rest();
  const auto type = in_.get<Type>();
  if (type == Type::local_transaction) {
    (*this)(int64_t{}, Id{});
  } else if (type == Type::xa_transaction) {
    (*this)(int32_t{}, Octets{}, Octets{});
  } else {
    throw_unexpected(type);
  }
  id.encoded = start.substr(0, start.size() - in_.rest().size());
}

void Decoder::get(Throwable& throwable) {
  if (present()) (*this)(throwable.java_class, throwable.message);
}

void Decoder::get(MessageId& id) {
  if (const Type type = nested(); type != id.type) throw_unexpected(type);
  id.fields(*this);
}

void Decoder::get(std::optional<MessageId>& id) {
  in_.rest().starts_with('\0') ? void(present()) : get(id.emplace());
}

void Decoder::get(std::optional<WireMessage>& message) {
  if (!present()) return;
  const Type type = header().type;
  if (!is_message(type)) throw_unexpected(type);
  message.emplace().type = type;
  message->fields(*this);
}

void Encoder::put(JavaText text) {
  put(!text.empty());
  if (!text.empty()) write_short_text(out_, text);
}

void Encoder::put(const std::string& text) {
  std::string room;
  put(to_java(text, room));
}

void Encoder::put(const Octets& octets) {
  put(octets.present);
  if (!octets.present) return;
  out_.put<int32_t>(octets.data.size() + octets.more.size());
  out_.bytes(octets.data);
  out_.bytes(octets.more);
}

void Encoder::put(const Id& id) {
  if (id.type == Type::null) return put(false);
  (*this)(true, id.type, id.connection);
  if (id.type == Type::session_id) put(id.session);
  if (id.type == Type::consumer_id) (*this)(id.session, id.value);
  if (id.type == Type::producer_id) (*this)(id.value, id.session);
}

void Encoder::put(const Destination& destination) {
  if (destination.empty()) return put(false);
  const int type = static_cast<int>(Type::queue) + static_cast<int>(destination.kind);
  (*this)(true, static_cast<Type>(type), destination.name);
}

void Encoder::put(const Throwable& throwable) {
  put(!throwable.java_class.empty());
  if (!throwable.java_class.empty())
    (*this)(throwable.java_class, throwable.message.substr(0, 8192));
}

void Encoder::put(MessageId& id) {
  (*this)(true, id.type);
  id.fields(*this);
}

void Encoder::put(std::optional<WireMessage>& message) {
  put(message.has_value());
  if (message) command(*message);
}

void Encoder::put_encoded(std::string_view object) {
  put(!object.empty());
  out_.bytes(object);
}

std::optional<std::string_view> first_frame(std::string_view input, size_t limit) {
  if (input.size() < frame_prefix) return std::nullopt;
  const size_t size = binary::BigReader(input).get<uint32_t>();
  if (size > limit) {
    throw error(Code::corrupt, "this is not OpenWire, or a frame is over the limit of {} bytes",
                limit);
  }
  if (input.size() - frame_prefix < size) return std::nullopt;
  return input.substr(frame_prefix, size);
}

// What an offer leaves out is off: tight encoding, the cache and stack traces.
void write_offer(std::string& out, size_t frame_limit) {
  const std::vector<Property> options = {
      {"ProviderName", "Caravan"},
      {"TcpNoDelayEnabled", true},
      {std::string(silence_option), longest_silence.count()},
      {"MaxInactivityDurationInitalDelay", 10'000},  // ActiveMQ's spelling.
      {"MaxFrameSize", frame_limit},
  };
  std::string map;
  write_primitives(map, options);
  std::string offer(magic);
  Encoder{offer}(newest_version, Octets{true, map});
  binary::BigWriter(out).sized<int32_t>(offer);
}

Duration accept_offer(std::string_view frame) {
  if (!frame.starts_with(magic)) throw Error(Code::corrupt, "this is not OpenWire");
  int32_t version = 0;
  Octets options;
  Decoder(frame.substr(magic.size()))(version, options);
  if (version < oldest_version) {
    throw error(Code::corrupt, "OpenWire {} is too old; use ActiveMQ 5.12 or later", version);
  }
  for (const Property& option : read_primitives(options.data)) {
    if (option.name == silence_option && option.value.kind() == Value::Kind::integer)
      return std::clamp(Duration(option.value.to_integer()), 0ms, longest_silence);
  }
  return 0ms;
}

Throwable to_throwable(const Error& error) {
  std::string name = error.java_class();
  if (error.code() == Code::denied) {
    name = "java.lang.SecurityException";
  } else if (!name.starts_with("javax.")) {
    name = error.code() == Code::unavailable ? "javax.jms.ResourceAllocationException"
                                             : "javax.jms.JMSException";
  }
  return {std::move(name), error.message()};
}

Error to_error(const Throwable& throwable) {
  const std::string& name = throwable.java_class;
  const bool is_outage = name.ends_with("ResourceAllocationException") ||
                         name.ends_with("IOException") || name.ends_with("StoppedException");
  const Code code = name.ends_with("SecurityException") ? Code::denied
                    : is_outage                         ? Code::unavailable
                                                        : Code::bad_message;
  return error(code, "the broker answered: {}", printable(throwable.message, 1000)).as(name);
}

}  // namespace caravan::broker::openwire
