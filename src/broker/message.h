#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/binary.h"
#include "broker/destination.h"
#include "caravan/value.h"

namespace caravan::broker {

struct Property {
  // The Java type of a number or of one-letter text. Stored data holds these numbers.
  enum class Width : uint8_t { natural, int8, int16, int32, float32, character };

  std::string name;
  Value value;
  Width width = Width::natural;  // Long, double or String.
};

// The one message type of every front end.
struct Message {
  // Text is UTF-8. The broker never looks into a body. Stored data holds these numbers.
  enum class Body : uint8_t { bytes, text, none, map, stream, object, blob };

  // Null if absent. Names are case-sensitive.
  const Value& property(std::string_view name) const;
  void set_property(std::string_view name, Value value, Property::Width width = {});
  void erase_property(std::string_view name);
  // Roughly the memory it takes.
  size_t weight() const;

  Destination destination;
  Body body_type = Body::bytes;
  Bytes body;
  std::vector<Property> properties;
  bool persistent = true;
  uint8_t priority = 4;   // 0 to 9.
  int64_t timestamp = 0;  // Milliseconds since 1970. The broker fills in 0.
  int64_t expires = 0;    // Likewise, but 0 is never.
  std::string id;         // The broker fills in an empty one.
  std::string correlation_id;
  Destination reply_to;
  std::string type;
  std::string group;           // JMSXGroupID: one consumer gets the whole group.
  int32_t group_sequence = 0;  // A negative one ends the group.
  std::string user;
  Destination original_destination;  // Of a dead letter.
  // With these the broker remembers how far a producer got: see Broker::last_stored.
  std::string producer;
  int64_t producer_sequence = 0;
  // Whatever else the front end that received it needs in order to send it on unchanged.
  Bytes extension;
};

// Properties that delay a message, in milliseconds, and repeat it.
inline constexpr std::string_view scheduled_delay = "AMQ_SCHEDULED_DELAY";
inline constexpr std::string_view scheduled_period = "AMQ_SCHEDULED_PERIOD";
inline constexpr std::string_view scheduled_repeat = "AMQ_SCHEDULED_REPEAT";
// The property that says why a message is a dead letter.
inline constexpr std::string_view dead_letter_cause = "dlqDeliveryFailureCause";
// Marks text that is the JSON of a route's structure or number.
inline constexpr std::string_view json_body = "CaravanJsonBody";

// The stored form of a message is this, followed by its body.
void write_head(binary::LittleWriter& out, const Message& message);
// Throws Code::corrupt.
Message read_message(const Bytes& stored);

void write_destination(binary::LittleWriter& out, const Destination& destination);
Destination read_destination(binary::LittleReader& in);

}  // namespace caravan::broker
