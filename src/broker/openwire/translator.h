#pragma once

#include "broker/message.h"
#include "broker/openwire/commands.h"

// Between OpenWire's messages and the broker's. Text becomes UTF-8, and compressed bodies are
// inflated, so that STOMP clients and routes can read them.
namespace caravan::broker::openwire {

// Moves what it can out of `wire`. Throws Code::bad_message, also for a body over `limit` bytes.
Message to_message(WireMessage& wire, size_t limit);

// "connection:session:value"
std::string to_text(const Id& producer);

class Outbound {
 public:
  // The result refers to `message` and to this object, until the next call. Throws
  // Code::bad_message.
  WireMessage to_wire(const Message& message);

 private:
  void set_content(const Message& message, WireMessage& wire);

  std::string id_;
  std::string properties_;
  std::string content_;
  std::array<char, sizeof(int32_t)> text_size_{};
};

}  // namespace caravan::broker::openwire
