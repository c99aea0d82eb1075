#pragma once

#include <span>

#include "broker/message.h"

// OpenWire's typed maps: a message's properties, and the body of a MapMessage.
namespace caravan::broker::openwire {

// The encoded form of each value that is a map or a list, whose items have no Property::Width.
using NestedValues = Map;

// Throws Code::corrupt.
std::vector<Property> read_primitives(std::string_view encoded, NestedValues* nested = nullptr);
// Throws Code::bad_message.
void write_primitives(std::string& out, std::span<const Property> entries,
                      const NestedValues& nested = {});

// The width for a value that has none. JMS reads an int as a long, but not the reverse.
Property::Width width_for(const Value& value);

// `text` is in modified UTF-8.
void write_short_text(binary::BigWriter& out, std::string_view text);

}  // namespace caravan::broker::openwire
