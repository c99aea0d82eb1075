#include "broker/stomp/translator.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace caravan::broker::stomp {
namespace {

using Kind = Destination::Kind;

// By kind.
constexpr std::array<std::string_view, 4> prefixes = {"/queue/", "/topic/", "/remote-temp-queue/",
                                                      "/remote-temp-topic/"};

// Headers that the protocol or the broker sets: they never become, or come from, a property.
bool is_reserved(std::string_view name) {
  using namespace std::string_view_literals;
  static constexpr std::array names = {
      "destination"sv, "content-length"sv, "receipt"sv,      "transaction"sv,
      "message-id"sv,  "subscription"sv,   "ack"sv,          "redelivered"sv,
      "browser"sv,     "JMSXUserID"sv,     "amq-msg-type"sv, "original-destination"sv};
  return std::ranges::find(names, name) != names.end();
}

int64_t number(std::string_view name, std::string_view text, int64_t least, int64_t most) {
  const auto value = parse_integer(trim(text));
  if (value && *value >= least && *value <= most) return *value;
  throw error(Code::bad_message, "{} must be a whole number from {} to {}, not '{}'", name, least,
              most, printable(text));
}

// Anything else is refused: "persistent:yes" must not quietly mean that a message may be lost.
bool flag(std::string_view name, std::string_view text) {
  if (equals_ignoring_case(trim(text), "true")) return true;
  if (equals_ignoring_case(trim(text), "false")) return false;
  throw error(Code::bad_message, "{} must be true or false, not '{}'", name, printable(text));
}

void set_option(ConsumerOptions& options, std::string_view name, std::string_view value) {
  if (name == "prefetchSize") {
    options.prefetch =
        std::max<int64_t>(number(name, value, 0, INT32_MAX), 1);  // STOMP cannot pull.
  } else if (name == "exclusive") {
    options.exclusive = flag(name, value);
  } else if (name == "noLocal") {
    options.no_local = flag(name, value);
  } else if (name == "priority") {
    options.priority = static_cast<int>(number(name, value, INT8_MIN, INT8_MAX));
  }
}

}  // namespace

Destination Translator::single_destination(std::string_view text, Kind usual) {
  for (size_t i = 0; i < prefixes.size(); ++i) {
    if (text.starts_with(prefixes[i])) {
      return {static_cast<Kind>(i), std::string(text.substr(prefixes[i].size()))};
    }
  }
  const bool is_queue = text.starts_with("/temp-queue/");
  if (!is_queue && !text.starts_with("/temp-topic/")) return Destination::parse(text, usual);
  if (const auto known = temporaries_.find(text); known != temporaries_.end()) return known->second;
  Destination made =
      session_.create_temporary({is_queue ? Kind::temporary_queue : Kind::temporary_topic});
  temporary_names_[made.name] = text;
  return temporaries_[std::string(text)] = std::move(made);
}

Destination Translator::destination(std::string_view text) {
  text = trim(text.substr(0, text.find('?')));
  const size_t comma = text.find(',');
  Destination whole = single_destination(trim(text.substr(0, comma)), Kind::queue);
  if (comma == std::string_view::npos) return whole;
  for (const std::string_view part : split(text.substr(comma + 1), ',')) {
    whole.name += ',' + single_destination(trim(part), whole.kind).str();
  }
  return whole;
}

std::string_view Translator::name_of(const Destination& destination) {
  if (destination.is_temporary()) {
    const auto own = temporary_names_.find(destination.name);
    if (own != temporary_names_.end()) return own->second;
  }
  return name_.assign(prefixes[static_cast<size_t>(destination.kind)]).append(destination.name);
}

Message Translator::message(const Frame& send) {
  Message message{destination(send.get("destination"))};
  message.persistent = false;
  message.body = Bytes(send.body);
  const auto asked = send.find("amq-msg-type");
  if (asked && !equals_ignoring_case(*asked, "text") && !equals_ignoring_case(*asked, "bytes")) {
    throw Error(Code::bad_message, "amq-msg-type must be text or bytes");
  }
  const bool is_text = asked ? equals_ignoring_case(*asked, "text") : !send.find("content-length");
  if (is_text && is_utf8(send.body)) message.body_type = Message::Body::text;

  for (const auto& [name, value] : send.headers) {
    if (is_reserved(name) || send.find(name)->data() != value.data()) continue;
    if (name == "persistent") {
      message.persistent = flag(name, value);
    } else if (name == "priority") {
      message.priority = std::clamp<int64_t>(number(name, value, INT32_MIN, INT32_MAX), 0, 9);
    } else if (name == "expires") {
      message.expires = number(name, value, 0, INT64_MAX);
    } else if (name == "timestamp") {
      message.timestamp = number(name, value, 0, INT64_MAX);
    } else if (name == "correlation-id") {
      message.correlation_id = value;
    } else if (name == "reply-to") {
      message.reply_to = destination(value);
    } else if (name == "type") {
      message.type = value;
    } else if (name == "JMSXGroupID") {
      message.group = value;
    } else if (name == "JMSXGroupSeq") {
      message.group_sequence = static_cast<int32_t>(number(name, value, INT32_MIN, INT32_MAX));
    } else {
      message.properties.push_back(
          {std::string(name), is_utf8(value) ? Value(value) : Value::bytes(Bytes(value))});
    }
  }
  return message;
}

std::string durable_name_in(const Frame& frame) {
  // ActiveMQ's documentation long had the second spelling.
  return std::string(frame.find("activemq.subscriptionName")
                         .value_or(frame.find("activemq.subcriptionName").value_or("")));
}

ConsumerOptions Translator::consumer_options(const Frame& subscribe) {
  const std::string_view target = subscribe.get("destination");
  ConsumerOptions options{destination(target)};
  options.selector = subscribe.find("selector").value_or("");
  options.selector_converts_text = true;
  options.durable_name = durable_name_in(subscribe);
  if (!options.destination.is_queue())
    options.prefetch = options.durable_name.empty() ? 32767 : 100;
  if (flag("browser", subscribe.find("browser").value_or("false"))) {
    options.mode = ConsumerOptions::Mode::browse;
  }
  constexpr std::string_view header_prefix = "activemq.";
  for (const auto& [name, value] : subscribe.headers) {
    if (name.starts_with(header_prefix))
      set_option(options, name.substr(header_prefix.size()), value);
  }
  // As in "/queue/a?consumer.exclusive=true".
  constexpr std::string_view query_prefix = "consumer.";
  const size_t query = target.find('?');
  for (std::string_view option :
       split(query < target.size() ? target.substr(query + 1) : "", '&')) {
    if (!option.starts_with(query_prefix)) continue;
    option.remove_prefix(query_prefix.size());
    set_option(options, option.substr(0, option.find('=')), option.substr(option.find('=') + 1));
  }
  return options;
}

Bytes Translator::write_headers(FrameWriter& out, const Delivery& delivery) {
  const Message& message = *delivery.message;
  const bool is_bytes = message.body_type == Message::Body::bytes;
  // Other kinds of body have no form in STOMP.
  Bytes body = is_bytes || message.body_type == Message::Body::text ? message.body : Bytes();
  if (is_bytes || body.view().find('\0') != std::string_view::npos) {
    out.header("content-length", static_cast<int64_t>(body.size()));
  }
  out.header("destination", name_of(message.destination)).header("message-id", message.id);
  out.header("expires", message.expires).header("priority", message.priority);
  out.header("timestamp", message.timestamp);
  if (message.persistent) out.header("persistent", "true");
  if (delivery.redeliveries > 0) out.header("redelivered", "true");
  if (!message.correlation_id.empty()) out.header("correlation-id", message.correlation_id);
  if (!message.reply_to.empty()) out.header("reply-to", name_of(message.reply_to));
  if (!message.type.empty()) out.header("type", message.type);
  if (!message.user.empty()) out.header("JMSXUserID", message.user);
  if (!message.group.empty()) out.header("JMSXGroupID", message.group);
  if (message.group_sequence != 0) out.header("JMSXGroupSeq", message.group_sequence);
  if (!message.original_destination.empty()) {
    out.header("original-destination", name_of(message.original_destination));
  }
  for (const Property& property : message.properties) {
    if (!is_reserved(property.name)) out.header(property.name, property.value.to_bytes());
  }
  return body;
}

}  // namespace caravan::broker::stomp
