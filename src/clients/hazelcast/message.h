#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/binary.h"
#include "caravan/bytes.h"
#include "caravan/error.h"

// Messages of Hazelcast's client protocol, version 2. This knows no socket.
namespace caravan::hazelcast {

// As on the wire: a flag for null, then sixteen bytes.
using Uuid = std::array<char, 17>;
Uuid new_uuid();

// Takes the fixed-size parameters first, and then the others, each in the protocol's order.
class Request {
 public:
  explicit Request(uint32_t type);

  template <class T>
  Request& fixed(T value) {
    binary::LittleWriter out(bytes_);
    out.put<T>(value);
    out.patch<int32_t>(0, bytes_.size());
    return *this;
  }
  Request& fixed(const Uuid& id);
  // A string, or serialized data.
  Request& add(std::string_view bytes);
  Request& add_null();
  Request& add_list(std::span<const std::string> items);

  void write(std::string& out, int64_t correlation, int32_t partition) const;

 private:
  Request& add_frame(uint16_t flags, std::string_view content);

  std::string bytes_;
  size_t last_frame_ = 0;
};

// A reply or an event, read from front to back. Running past its end throws Code::corrupt.
class Message {
 public:
  explicit Message(Bytes frames);

  uint32_t type() const { return type_; }
  int64_t correlation() const { return correlation_; }
  bool is_event() const { return is_event_; }
  // What the member reported, if this is an error.
  std::optional<Error> failure();

  template <class T>
  T fixed() {
    return fixed_.get<T>();
  }
  Uuid fixed_uuid();
  // The next frame's content.
  Bytes next();
  std::optional<Bytes> next_or_null();
  std::vector<Bytes> next_list();
  // Consumes the start of a structure or list.
  void begin();
  // If the structure or list ends here, consumes that.
  bool ends();
  // Consumes what is left of it, which a later version may have added.
  void skip_to_end();

 private:
  uint16_t next_flags() const;

  Bytes frames_;
  binary::LittleReader rest_;
  binary::LittleReader fixed_{""};
  uint32_t type_ = 0;
  int64_t correlation_ = 0;
  bool is_event_ = false;
};

// Finds where messages end in a stream of frames, without reading any byte twice.
class Framer {
 public:
  static constexpr size_t largest = size_t{256} << 20;

  // The length of the whole message at the start of `input`, or 0 if more must come. Once it has
  // given a length, that much must be removed from the input.
  size_t measure(std::string_view input);

 private:
  size_t scanned_ = 0;
};

}  // namespace caravan::hazelcast
