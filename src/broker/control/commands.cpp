#include "broker/control/commands.h"

#include <deque>

#include "base/error.h"
#include "base/text.h"
#include "broker/session.h"

namespace caravan::broker::control {
namespace {

using Mode = ConsumerOptions::Mode;

// Goes through the messages that a queue holds now.
class Scan {
 public:
  Scan(Session& session, const Value& request, Mode mode)
      : left_(request["limit"].is_null() ? INT64_MAX : request["limit"].to_integer()),
        consumer_(session.subscribe({
            .destination = Destination::queue(request["queue"].to_string()),
            .mode = mode,
            .selector = request["selector"].to_string(),
            .selector_converts_text = true,
            .prefetch = 256,
            .deliver = [this](const Delivery& delivery) { add(delivery); },
            .ready = [this] { return left_ > 0 && bytes_ < (size_t{4} << 20); },
            .caught_up = [this] { finish(); },
        })) {}

  // The caller settles it.
  Task<std::optional<Delivery>> next() {
    if (arrived_.empty()) {
      bytes_ = 0;
      consumer_->resume();
    }
    while (arrived_.empty() && left_ > 0) co_await changed_.wait();
    if (arrived_.empty()) co_return std::nullopt;
    Delivery delivery = std::move(arrived_.front());
    arrived_.pop_front();
    co_return delivery;
  }

  Consumer& consumer() { return *consumer_; }

  // Looking at a message does not count as delivering it.
  ~Scan() {
    while (const uint64_t tag = consumer_->next_unsettled()) consumer_->release(tag, false);
  }

 private:
  void add(const Delivery& delivery) {
    --left_;
    bytes_ += delivery.message->weight();
    arrived_.push_back(delivery);
    changed_.wake_all();
  }
  void finish() {
    left_ = 0;
    changed_.wake_all();
  }

  int64_t left_;
  size_t bytes_ = 0;
  std::deque<Delivery> arrived_;
  Signal changed_;
  std::unique_ptr<Consumer> consumer_;
};

// Nothing for one of the broker's own queues that has not been needed yet.
std::optional<QueueStatus> status_of(Broker& broker, const std::string& queue) {
  std::vector<std::string> names;
  for (QueueStatus& status : broker.status()) {
    if (status.destination == Destination::queue(queue)) return std::move(status);
    if (status.destination.is_queue()) names.push_back(status.destination.name);
  }
  if (queue == failed_queue || queue == broker.options().dead_letter_queue) return std::nullopt;
  throw error(Code::bad_config, "there is no queue '{}'", printable(queue))
      .hint(suggest(queue, names));
}

Value text_or_base64(std::string_view bytes) {
  return is_utf8(bytes) ? Value(bytes) : Value(Map{{"base64", to_base64(bytes)}});
}

Value describe(const QueueStatus& status) {
  Map row{{"name", text_or_base64(status.destination.name)},
          {"kind", status.subscription.empty() ? "queue" : "subscription"}};
  if (!status.subscription.empty()) row.set("subscription", text_or_base64(status.subscription));
  row.set_all({{"messages", status.messages},
               {"bytes", status.bytes},
               {"consumers", status.consumers},
               {"enqueued", status.enqueued},
               {"acknowledged", status.acknowledged},
               {"expired", status.expired},
               {"rejected", status.rejected},
               {"damaged", status.damaged}});
  return row;
}

Value describe(const Delivery& delivery) {
  const Message& message = *delivery.message;
  Map row{{"id", text_or_base64(message.id)},
          {"timestamp", message.timestamp},
          {"persistent", message.persistent},
          {"priority", message.priority},
          {"redeliveries", delivery.redeliveries}};
  const auto place = [](const Destination& where) { return where.empty() ? "" : where.str(); };
  const std::pair<std::string_view, std::string> texts[] = {
      {"correlationId", message.correlation_id},
      {"type", message.type},
      {"group", message.group},
      {"replyTo", place(message.reply_to)},
      {"originalDestination", place(message.original_destination)}};
  for (const auto& [name, text] : texts) {
    if (!text.empty()) row.set(name, text_or_base64(text));
  }
  if (message.expires != 0) row.set("expires", message.expires);
  Map properties;
  for (const auto& [name, value, width] : message.properties) {
    properties.set(is_utf8(name) ? name : to_base64(name),
                   value.kind() == Value::Kind::bytes ? text_or_base64(value.view()) : value);
  }
  row.set_all({{"properties", properties}, {"body", text_or_base64(message.body)}});
  return row;
}

Task<Value> send(Broker& broker, Session& session, const Value& request) {
  Message message{Destination::parse(request["destination"].view())};
  for (const auto& [name, value] : request["properties"].to_map())
    message.set_property(name, value);
  Transaction transaction(session);
  const List bodies = request["bodies"].to_list();
  for (const Value& body : bodies) {
    message.body = body.to_bytes();
    message.body_type = is_utf8(message.body) ? Message::Body::text : Message::Body::bytes;
    transaction.send(message);
  }
  co_await broker.room();
  co_await transaction.commit();
  co_return Map{{"count", bodies.size()}};
}

Task<> browse(Session& session, const Value& request, const Emit& emit) {
  Scan scan(session, request, Mode::browse);
  while (const auto delivery = co_await scan.next()) {
    scan.consumer().ack(delivery->tag);
    co_await emit(describe(*delivery));
  }
}

Task<uint64_t> purge(Broker& broker, Session& session, const Value& request) {
  if (request["selector"].view().empty()) co_return broker.purge(request["queue"].to_string());
  uint64_t count = 0;
  Scan scan(session, request, Mode::drain);
  for (; const auto delivery = co_await scan.next(); ++count) scan.consumer().ack(delivery->tag);
  co_return count;
}

// Nothing if the message does not say where it came from.
std::optional<Message> revive(Message message) {
  message.destination = std::exchange(message.original_destination, {});
  if (message.destination.empty()) {
    message.destination = Destination::queue(message.property(replay_to_property).to_string());
  }
  message.erase_property(dead_letter_cause);
  message.erase_property("originalExpiration");
  // A temporary queue would not keep it across a restart.
  if (message.destination.empty() || message.destination.is_temporary()) return std::nullopt;
  return message;
}

Task<std::pair<uint64_t, uint64_t>> replay(Broker& broker, Session& session, const Value& request) {
  uint64_t count = 0;
  uint64_t skipped = 0;
  Scan scan(session, request, Mode::drain);
  Transaction move(session);
  while (const auto delivery = co_await scan.next()) {
    auto message = revive(*delivery->message);
    if (!message) {
      scan.consumer().set_aside(delivery->tag);
      ++skipped;
      continue;
    }
    move.send(std::move(*message));
    move.ack(scan.consumer(), delivery->tag);
    move.post();
    ++count;
    if (!broker.has_room()) co_await broker.sync();
  }
  co_return std::pair(count, skipped);
}

}  // namespace

Task<> run(Broker& broker, Value request, Emit emit) {
  const std::string command = request["command"].to_string();
  if (command == "list") {
    for (const QueueStatus& status : broker.status()) {
      if (!status.destination.is_temporary()) co_await emit(describe(status));
    }
    co_return;
  }
  Session session(broker);
  if (command == "send") co_return co_await emit(co_await send(broker, session, request));

  const std::string queue = request["queue"].to_string();
  const bool exists = status_of(broker, queue).has_value();
  std::pair<uint64_t, uint64_t> counts;
  if (command == "browse") {
    if (exists) co_await browse(session, request, emit);
  } else if (command == "purge" || command == "replay") {
    if (exists && command == "purge") counts.first = co_await purge(broker, session, request);
    if (exists && command == "replay") counts = co_await replay(broker, session, request);
    co_await broker.sync();
    co_await emit(Map{{"count", counts.first}, {"skipped", counts.second}});
  } else {
    throw error(Code::bad_config, "the running broker has no command '{}'", printable(command));
  }
  if (const uint64_t damaged = exists ? status_of(broker, queue)->damaged : 0; damaged > 0) {
    throw error(Code::corrupt, "{} messages of {} are damaged on disk", damaged, printable(queue))
        .hint("restore the data directory from a backup, or purge the queue");
  }
}

}  // namespace caravan::broker::control
