#pragma once

#include "broker/consumer.h"
#include "caravan/exchange.h"

// Between exchanges and the broker's messages, as Camel's JMS binding does it.
namespace caravan::jms {

// The body, and each header that is text, a number or a boolean. Priority, expiry and the reply
// address are the sender's to set.
broker::Message to_message(const Exchange& exchange, broker::Destination destination);

// Headers that steer an endpoint are kept only if a route of this broker sent the message, or the
// consumer `trusts` every sender.
Exchange to_exchange(const broker::Message& message, int redeliveries, bool trusts);

bool is_from_route(const broker::Message& message);

// `text` as a string literal of a selector.
std::string selector_text(std::string_view text);

// The property by which a reply carries the failure of its request.
inline constexpr std::string_view failure_property = "CaravanFailure";

}  // namespace caravan::jms
