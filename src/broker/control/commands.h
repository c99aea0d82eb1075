#pragma once

#include <functional>

#include "broker/broker.h"
#include "caravan/value.h"

// What `caravan queue` does, in terms of values that can cross a socket.
namespace caravan::broker::control {

// Where routes park the messages that failed, and the property that says where to replay one.
inline constexpr const char* failed_queue = "caravan.failed";
inline constexpr const char* replay_to_property = "CaravanReplayTo";

using Emit = std::function<Task<>(Value row)>;

// `request` is a map. By its "command", it has these fields and gives these rows:
//   list                                        a row for each queue and durable subscription
//   send     destination, bodies, properties    {count}
//   browse   queue, selector, limit             a row for each message
//   purge    queue, selector                    {count}
//   replay   queue, selector, limit             {count, skipped}
Task<> run(Broker& broker, Value request, Emit emit);

}  // namespace caravan::broker::control
