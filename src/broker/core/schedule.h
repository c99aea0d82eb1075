#pragma once

#include <cstdint>

#include "broker/message.h"

namespace caravan::broker {

// When a message is to be delivered, by its AMQ_SCHEDULED_ properties.
struct Schedule {
  // Throws Code::bad_message if they make no sense.
  static Schedule of(const Message& message);
  // The same, and removes them.
  static Schedule take_from(Message& message);

  bool is_set = false;
  int64_t delay = 0;
  int64_t period = 0;
  int64_t repeat = 0;  // Further deliveries; -1 is for ever.
};

}  // namespace caravan::broker
