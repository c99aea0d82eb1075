#pragma once

#include <type_traits>

#include "base/binary.h"
#include "base/clock.h"
#include "broker/openwire/commands.h"
#include "caravan/error.h"

// OpenWire's loose, uncached encoding, which every peer accepts. It knows no socket.
namespace caravan::broker::openwire {

// Reads commands. Bytes that make no sense throw Code::corrupt.
class Decoder {
 public:
  explicit Decoder(std::string_view frame) : in_(frame) {}

  Header header();
  template <class Command>
  Command read(Command command = {}) {
    command.fields(*this);
    return command;
  }
  template <class... Fields>
  void operator()(Fields&&... fields) {
    (get(fields), ...);
  }

 private:
  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void get(T& number) {
    number = in_.get<T>();
  }
  void get(bool& flag) { flag = in_.get<uint8_t>() != 0; }
  void get(JavaText& text);
  void get(std::string& text);
  void get(Octets& octets);
  void get(Unused& /*unused*/) {}
  void get(Path& path);
  void get(Attachment& attachment);
  void get(Rest& rest) { rest.encoded = in_.rest(); }
  void get(Id& id);
  void get(Destination& destination);
  void get(TransactionId& id);
  void get(Throwable& throwable);
  void get(MessageId& id);
  void get(std::optional<MessageId>& id);
  void get(std::optional<WireMessage>& message);
  bool present() { return in_.get<uint8_t>() != 0; }
  Type nested() { return present() ? in_.get<Type>() : Type::null; }

  binary::BigReader in_;
};

// Appends fields. One that is too long for OpenWire throws Code::bad_message.
class Encoder {
 public:
  explicit Encoder(std::string& out) : text_(out), out_(out) {}

  template <class... Fields>
  void operator()(Fields&&... fields) {
    (put(fields), ...);
  }
  // From the type byte on. A `request` other than 0 asks for a response.
  template <class Command>
  void command(Command& command, int32_t request = 0) {
    (*this)(Type{command.type}, request, request != 0);
    command.fields(*this);
  }

 private:
  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void put(T number) {
    out_.put<T>(number);
  }
  void put(JavaText text);
  void put(const std::string& text);
  void put(const Octets& octets);
  void put(Unused unused) { text_.append(unused.size, '\0'); }
  void put(Path /*path*/) { put(false); }
  void put(Attachment attachment) { put_encoded(attachment.encoded); }
  void put(Rest rest) { out_.bytes(rest.encoded); }
  void put(const Id& id);
  void put(const Destination& destination);
  void put(TransactionId id) { put_encoded(id.encoded); }
  void put(const Throwable& throwable);
  void put(MessageId& id);
  void put(std::optional<MessageId>& id) { id ? put(*id) : put(false); }
  void put(std::optional<WireMessage>& message);
  void put_encoded(std::string_view object);

  std::string& text_;
  binary::BigWriter out_;
};

inline constexpr size_t frame_prefix = sizeof(int32_t);

// Appends a whole frame, or throws and appends nothing.
template <class Command>
void write_frame(std::string& out, Command&& command, int32_t request = 0) {
  const size_t start = out.size();
  out.append(frame_prefix, '\0');
  try {
    Encoder(out).command(command, request);
  } catch (const Error&) {
    out.resize(start);
    throw;
  }
  binary::BigWriter(out).patch<int32_t>(start, out.size() - start - frame_prefix);
}

// The first frame of `input` without its prefix, once it is whole.
std::optional<std::string_view> first_frame(std::string_view input, size_t limit);

// Each side begins by sending its offer.
void write_offer(std::string& out, size_t frame_limit);
// Gives the agreed longest silence, where 0 is any.
Duration accept_offer(std::string_view frame);

// Between UTF-8 and modified UTF-8. The result is `text` itself if that needs no change, and
// otherwise lies in `room`. A lone surrogate keeps its three bytes, so Java gets it back.
std::string_view from_java(JavaText text, std::string& room);
JavaText to_java(std::string_view text, std::string& room);

// The exception that a JMS client should see, and the reverse.
Throwable to_throwable(const Error& error);
Error to_error(const Throwable& throwable);

}  // namespace caravan::broker::openwire
