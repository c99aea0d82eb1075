#pragma once

#include <map>
#include <string>

#include "broker/consumer.h"
#include "broker/session.h"
#include "broker/stomp/frame.h"

namespace caravan::broker::stomp {

// Turns one connection's frames into the broker's terms and back, as ActiveMQ does. It throws
// Code::bad_message for a header that makes no sense.
class Translator {
 public:
  explicit Translator(Session& session) : session_(session) {}

  // "/temp-queue/x" and "/temp-topic/x" are created when they are first named.
  Destination destination(std::string_view text);
  Message message(const Frame& send);
  ConsumerOptions consumer_options(const Frame& subscribe);

  // All but the headers that name the subscription and the acknowledgement. Gives the body.
  Bytes write_headers(FrameWriter& out, const Delivery& delivery);

 private:
  Destination single_destination(std::string_view text, Destination::Kind usual);
  std::string_view name_of(const Destination& destination);

  Session& session_;
  std::map<std::string, Destination, std::less<>> temporaries_;
  std::map<std::string, std::string> temporary_names_;
  std::string name_;
};

// From SUBSCRIBE or UNSUBSCRIBE; empty if there is none.
std::string durable_name_in(const Frame& frame);

}  // namespace caravan::broker::stomp
