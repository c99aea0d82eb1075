#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "caravan/value.h"

// Hazelcast's serialized form of an item.
namespace caravan::hazelcast {

// Text is a String, bytes a byte[], a number a Long or Double, and a map or list a JSON value.
std::string serialize(const Value& value);
// Reads those and Java's other primitives. A JSON value comes as text. Throws Code::bad_message
// for what only Java can read.
Value deserialize(const Bytes& data);

// The partition that holds the queue, topic or ringbuffer of that name, or the map entry of that
// key.
int32_t partition_of(std::string_view name, int32_t partitions);

// An item in its reliable topic's envelope, and back.
std::string wrap_reliable(std::string_view data);
Bytes unwrap_reliable(const Bytes& envelope);

}  // namespace caravan::hazelcast
