#include "components/hazelcast/envelope.h"

#include "base/error.h"
#include "base/text.h"
#include "clients/hazelcast/data.h"
#include "model/uri.h"

namespace caravan::hazelcast {
namespace {

constexpr std::string_view first_line = "HAZELCASTMQ-MESSAGE\n";
constexpr std::string_view length_header = "stomp-converter-content-length";
constexpr std::string_view content_type = "content-type";
constexpr std::string_view special = "\\\n\r:";
constexpr std::string_view escapes = "\\nrc";

void append_escaped(std::string& out, std::string_view text) {
  for (const char c : text) {
    const bool plain = c != '\\' && c != '\n' && c != '\r' && c != ':';
    plain ? out += c : out.append(1, '\\') += escapes[special.find(c)];
  }
}

Bytes unescape(const Bytes& whole, std::string_view text) {
  if (text.find('\\') == std::string_view::npos) return whole.slice(text);
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t known =
        text[i] == '\\' && i + 1 < text.size() ? escapes.find(text[i + 1]) : std::string_view::npos;
    out += known == std::string_view::npos ? text[i] : special[known];
    if (known != std::string_view::npos) ++i;
  }
  return Bytes(std::move(out));
}

}  // namespace

Destination Destination::parse(std::string_view text) {
  Destination destination;
  take_prefix(text, ":");
  take_prefix(text, "/");
  destination.temporary = take_prefix(text, "temp-queue/");
  if (take_prefix(text, "topic:") || take_prefix(text, "topic/") ||
      take_prefix(text, "temp-topic/")) {
    destination.kind = Kind::topic;
  } else if (!take_prefix(text, "queue:")) {
    take_prefix(text, "queue/");
  }
  if (text.empty()) throw Error(Code::bad_message, "the destination has no name");
  destination.name = text;
  return destination;
}

std::string Destination::str() const {
  return (temporary ? "/temp-queue/" : kind == Kind::queue ? "/queue/" : "/topic/") + name;
}

std::string to_item(const MqMessage& message) {
  std::string text(first_line);
  text.reserve(message.body.size() + 256);
  for (const auto& [name, value] : message.headers) {
    append_escaped(text, name);
    append_escaped(text += ':', value.to_bytes());
    text += '\n';
  }
  if (!message.body.empty())
    text.append(length_header).append(":").append(std::to_string(message.body.size())) += '\n';
  text.append("\n").append(message.body.view()) += '\0';
  return serialize(Value::bytes(Bytes::fixed(text)));
}

std::optional<MqMessage> from_item(const Value& item) {
  std::string_view rest = item.view();
  if (item.kind() != Value::Kind::bytes || !take_prefix(rest, first_line)) return std::nullopt;
  const Bytes whole = item.to_bytes();
  MqMessage message;
  message.headers.reserve(8);
  std::optional<int64_t> length;
  while (!take_prefix(rest, "\n")) {
    const size_t end = rest.find('\n');
    const size_t colon = rest.find(':');
    if (end == std::string_view::npos || colon > end)
      throw Error(Code::bad_message, "a HazelcastMQ message has a malformed header");
    const std::string_view value = rest.substr(colon + 1, end - colon - 1);
    if (rest.substr(0, colon) == length_header) {
      length = parse_integer(value).value_or(-1);
    } else {
      message.headers.set(unescape(whole, rest.substr(0, colon)),
                          Value::text(unescape(whole, value)));
    }
    rest.remove_prefix(end + 1);
  }
  if (length && (*length < 0 || static_cast<size_t>(*length) > rest.size())) {
    throw Error(Code::bad_message, "a HazelcastMQ message is shorter than it says");
  }
  message.body = whole.slice(rest.substr(0, length ? *length : rest.rfind('\0')));
  return message;
}

MqMessage MessageConverter::to_message(const Exchange& exchange) const {
  MqMessage message;
  message.headers.reserve(exchange.headers.size() + 5);
  for (const auto& [name, value] : exchange.headers) {
    if (!value.is_null() && value.kind() <= Value::Kind::text)
      message.headers.set(name, Value::text(value.to_bytes()));
  }
  const Value& body = exchange.body;
  const bool structured = body.is_map() || body.is_list();
  const bool binary = body.kind() == Value::Kind::bytes || body.kind() == Value::Kind::stream;
  message.body = structured ? body.to_json() : body.to_bytes();
  // Bytes that arrived with a type of their own keep it.
  const std::string_view given = message.headers[content_type].view();
  if (!body.is_null() && !(binary && !given.empty() && !given.starts_with("text/plain"))) {
    message.headers.set(Bytes::fixed(content_type),
                        Value::text(Bytes::fixed(structured ? "application/json"
                                                 : binary   ? "application/octet-stream"
                                                            : "text/plain")));
  }
  return message;
}

Exchange MessageConverter::to_exchange(const MqMessage& message) const {
  Exchange exchange;
  exchange.headers.reserve(message.headers.size() + 2);
  exchange.headers.set_all(message.headers);
  const std::string_view type = exchange.headers[content_type].view();
  const bool text = equals_ignoring_case(trim(type.substr(0, type.find(';'))), "text/plain");
  if (!type.empty() || !message.body.empty())
    exchange.body = text ? Value::text(message.body) : Value::bytes(message.body);
  return exchange;
}

}  // namespace caravan::hazelcast
