// hazelcastmq: as a producer, with request and reply.

#include "base/log.h"
#include "components/hazelcast/options.h"
#include "components/reply_table.h"
#include "engine/plan.h"
#include "flow/backoff.h"
#include "io/timer.h"

namespace caravan::hazelcast {
namespace {

class Producer final : public Step, public Service {
 public:
  explicit Producer(Options options) : options_(std::move(options)) {}

  Task<> process(Exchange& exchange) override {
    const Value& other = exchange.headers["CamelHzMqDestination"];
    const Destination destination =
        other.is_null() ? options_.destination : Destination::parse(other.to_string());
    MqMessage message = compose(options_, exchange, destination);
    if (options_.pattern.value_or(exchange.pattern) == Pattern::in_out)
      return request(exchange, destination, std::move(message));
    return send_item(options_, destination, to_item(message), exchange.progress.unit->transaction);
  }

  Task<> stop() override {
    reader_ = {};
    return {};
  }

 private:
  Task<> request(Exchange& exchange, Destination destination, MqMessage message) {
    if (!reader_.pending() || !opening_.empty()) co_await open_replies();
    const Value given = message.headers["correlation-id"];
    const std::string id = given.is_null() ? table_.new_id() : given.to_string();
    message.headers.set(Bytes::fixed("correlation-id"), std::string_view(id));
    message.headers.set(Bytes::fixed("reply-to"), reply_to_);
    Task<> reply = table_.expect(id, options_.request_timeout, exchange);
    if (reply.pending()) co_await options_.cluster->send(destination, to_item(message));
    co_await reply;
  }

  Task<> open_replies() {
    Turns::Ticket turn(opening_);
    co_await turn;
    if (reader_.pending()) co_return;
    const Destination replies = options_.reply_to.empty()
                                    ? co_await options_.cluster->create_temporary_queue()
                                    : Destination::parse(options_.reply_to);
    reply_to_ = replies.str();
    reader_ = read_replies({options_.cluster->client(), replies.name});
  }

  // A reply is of use only to a caller that is still waiting, so it is taken without a transaction.
  Task<> read_replies(Queue queue) {
    for (Backoff backoff;; co_await sleep(backoff.next())) {
      try {
        for (;; backoff.reset()) {
          const std::vector<Bytes> replies = co_await queue.drain(1000);
          for (const Bytes& reply : replies) deliver(reply);
          if (!replies.empty()) continue;
          if (const auto reply = co_await queue.poll(1s)) deliver(*reply);
        }
      } catch (const Error& failure) {
        log::warn("hazelcast", "cannot read replies, trying again: {}", failure.message());
      }
    }
  }

  void deliver(const Bytes& item) {
    try {
      auto reply = read_item(options_, item);
      if (!reply) return;
      const std::string id = reply->headers["correlation-id"].to_string();
      if (!table_.deliver(id, std::move(*reply)))
        log::warn("hazelcast", "a reply came for {}, which nobody awaits", printable(id));
    } catch (const Error& failure) {
      log::warn("hazelcast", "cannot read a reply: {}", failure.message());
    }
  }

  Options options_;
  ReplyTable table_;
  Turns opening_;
  Value reply_to_;
  Task<> reader_;
};

}  // namespace

StepPtr make_producer(Compiler& compiler, const Options& options) {
  if (options.pattern == Pattern::in_out) compiler.plan().obstacle = "it awaits a reply";
  auto producer = std::make_shared<Producer>(options);
  compiler.add_service(producer);
  return producer;
}

}  // namespace caravan::hazelcast
