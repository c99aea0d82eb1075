#include "components/jms/translation.h"

#include <map>

#include "broker/openwire/primitives.h"
#include "components/steering_headers.h"

namespace caravan::jms {
namespace {

using broker::openwire::width_for;
using Kind = Value::Kind;
using Body = broker::Message::Body;

// No network front end writes this extension, so a client cannot pass for a route.
constexpr std::string_view from_route = "\xFFroute";
// Exchange properties with a received message's head, stored body, and body as the route sees it.
// They are set if it has Java types that a Value lacks, which it gets back if it goes on unchanged.
constexpr std::string_view source_head = "CaravanJmsHead";
constexpr std::string_view source_bytes = "CaravanJmsBytes";
constexpr std::string_view source_body = "CaravanJmsBody";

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
      message.set_property(broker::json_body, true);
  }
}

Value body_of(const broker::Message& message) {
  if (message.body_type == Body::none) return {};
  if (message.body_type == Body::text) return Value::text(message.body);
  if (message.body_type != Body::map) return Value::bytes(message.body);
  Map map;
  for (broker::Property& entry : broker::openwire::read_primitives(message.body))
    map.set(entry.name, std::move(entry.value));
  return map;
}

void note_java_types(const broker::Message& message, Exchange& exchange) {
  const auto is_plain = [](const broker::Property& one) {
    return one.width == width_for(one.value);
  };
  if (message.body_type < Body::map && std::ranges::all_of(message.properties, is_plain)) return;
  std::string head;
  binary::LittleWriter out(head);
  write_head(out, message);
  exchange.properties.set(source_head, Value::bytes(Bytes(std::move(head))));
  if (message.body_type < Body::map) return;
  exchange.properties.set(source_bytes, Value::bytes(message.body));
  exchange.properties.set(source_body, exchange.body);
}

// False if the body is yet to be set.
bool restore_java_types(const Exchange& exchange, broker::Message& message) {
  const Value* head = exchange.properties.find(source_head);
  if (head == nullptr) return false;
  const broker::Message source = broker::read_message(head->to_bytes());
  std::map<std::string_view, const broker::Property*> before;
  for (const broker::Property& property : source.properties) before[property.name] = &property;
  for (broker::Property& property : message.properties) {
    const auto old = before.find(property.name);
    if (old != before.end() && old->second->value == property.value)
      property.width = old->second->width;
  }
  if (source.body_type < Body::map || exchange.body != exchange.properties[source_body])
    return false;
  message.body_type = source.body_type;
  message.body = exchange.properties[source_bytes].to_bytes();
  return true;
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
  for (const auto& [name, value] : exchange.headers) {
    if (value.is_null() || value.kind() > Kind::text) continue;
    if (!equals_ignoring_case(name.view().substr(0, 3), "JMS")) {
      // A JMS property is a long, a double or text; digits that are neither stay exact as text.
      const Value plain = value.kind() == Kind::time      ? Value(value.to_integer())
                          : value.kind() == Kind::decimal ? Value(value.view())
                                                          : value.compact();
      message.properties.push_back({name.str(), plain, width_for(plain)});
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
  if (!restore_java_types(exchange, message)) set_body(message, exchange.body);
  return message;
}

Exchange to_exchange(const broker::Message& message, int redeliveries, bool trusts) {
  Exchange exchange;
  exchange.body = body_of(message);
  note_java_types(message, exchange);
  Map& headers = exchange.headers;
  headers.reserve(message.properties.size() + 12);
  trusts = trusts || is_from_route(message);
  for (const broker::Property& property : message.properties) {
    const std::string name = header_name(property.name);
    if (name == broker::json_body) {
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
