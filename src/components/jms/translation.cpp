#include "components/jms/translation.h"

#include "components/steering_headers.h"

namespace caravan::jms {
namespace {

using Kind = Value::Kind;
using Body = broker::Message::Body;

// No network front end writes this extension, so a client cannot pass for a route.
constexpr std::string_view from_route = "\xFFroute";
// Marks text that is the JSON of a structure or number, which Camel would send as a Java object.
constexpr std::string_view json_property = "CaravanJsonBody";

// Camel spells '.' and '-' so in property names.
std::string header_name(std::string name) {
  for (const auto& [spelled, meant] :
       {std::pair<std::string_view, char>("_DOT_", '.'), {"_HYPHEN_", '-'}}) {
    for (size_t at = 0; (at = name.find(spelled, at)) != std::string::npos;)
      name.replace(at, spelled.size(), 1, meant);
  }
  return name;
}

void set_body(broker::Message& message, const Value& body) {
  switch (body.kind()) {
    case Kind::null:
      message.body_type = Body::none;
      return;
    case Kind::bytes:
    case Kind::stream:
      message.body = body.to_bytes().compact();
      return;
    case Kind::text:
      message.body = body.to_bytes().compact();
      message.body_type = is_utf8(message.body) ? Body::text : Body::bytes;
      return;
    default:
      message.body = body.to_json().compact();
      message.body_type = Body::text;
      message.set_property(json_property, true);
  }
}

}  // namespace

bool is_from_route(const broker::Message& message) { return message.extension == from_route; }

std::string selector_text(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) literal.append(c == '\'' ? 2 : 1, c);
  return literal + "'";
}

broker::Message to_message(const Exchange& exchange, broker::Destination destination) {
  broker::Message message{.destination = std::move(destination),
                          .extension = Bytes::fixed(from_route)};
  set_body(message, exchange.body);
  for (const auto& [name, value] : exchange.headers) {
    if (value.is_null() || value.kind() > Kind::text) continue;
    if (!equals_ignoring_case(name.view().substr(0, 3), "JMS")) {
      // A JMS property is a long, a double or text; digits that are neither stay exact as text.
      const Value plain = value.kind() == Kind::time      ? Value(value.to_integer())
                          : value.kind() == Kind::decimal ? Value(value.view())
                                                          : value.compact();
      message.properties.push_back({name.str(), plain});
    } else if (equals_ignoring_case(name, "JMSCorrelationID")) {
      message.correlation_id = value.to_string();
    } else if (equals_ignoring_case(name, "JMSType")) {
      message.type = value.to_string();
    } else if (equals_ignoring_case(name, "JMSXGroupID")) {
      message.group = value.to_string();
    } else if (equals_ignoring_case(name, "JMSXGroupSeq")) {
      message.group_sequence = static_cast<int32_t>(value.to_integer());
    }
  }
  return message;
}

Exchange to_exchange(const broker::Message& message, int redeliveries, bool trusts) {
  Exchange exchange;
  if (message.body_type != Body::none) {
    exchange.body =
        message.body_type == Body::text ? Value::text(message.body) : Value::bytes(message.body);
  }
  Map& headers = exchange.headers;
  headers.reserve(message.properties.size() + 12);
  trusts = trusts || is_from_route(message);
  for (const broker::Property& property : message.properties) {
    const std::string name = header_name(property.name);
    if (name == json_property) {
      exchange.body = Value::from_json(message.body);
    } else if (trusts || !is_steering_header(name)) {
      headers.set(name, property.value);
    }
  }

  const auto set = [&](const char* name, Value value) {
    headers.set(Bytes::fixed(name), std::move(value));
  };
  const auto set_if_any = [&](const char* name, const std::string& text) {
    text.empty() ? void(headers.erase(name)) : set(name, std::string_view(text));
  };
  set("JMSMessageID", std::string_view(message.id));
  set("JMSDestination", message.destination.str());
  set("JMSDeliveryMode", message.persistent ? 2 : 1);
  set("JMSPriority", message.priority);
  set("JMSTimestamp", message.timestamp);
  set("JMSExpiration", message.expires);
  set("JMSRedelivered", redeliveries > 0);
  set("JMSXDeliveryCount", redeliveries + 1);
  set_if_any("JMSCorrelationID", message.correlation_id);
  set_if_any("JMSReplyTo", message.reply_to.empty() ? "" : message.reply_to.str());
  set_if_any("JMSType", message.type);
  set_if_any("JMSXGroupID", message.group);
  set_if_any("JMSXUserID", message.user);
  return exchange;
}

}  // namespace caravan::jms
