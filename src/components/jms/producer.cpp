#include <algorithm>

#include "base/log.h"
#include "components/jms/joined_sends.h"
#include "components/jms/options.h"
#include "components/jms/translation.h"
#include "components/reply_table.h"
#include "engine/plan.h"
#include "flow/turns.h"

namespace caravan::jms {
namespace {

constexpr std::string_view destination_header = "CamelJmsDestinationName";

// Reads replies from one subscription, for as long as it exists.
class ReplyReader {
 public:
  ReplyReader(std::unique_ptr<Feed> feed, ReplyTable& table, bool trusts)
      : feed_(std::move(feed)), task_(read(table, trusts)) {}

 private:
  Task<> read(ReplyTable& table, bool trusts) {
    for (;;) {
      co_await feed_->arrival();
      while (const auto delivery = feed_->take()) {
        const broker::Message& message = *delivery->message;
        settling_.add(feed_->commit(delivery->tag, {}));
        if (!table.deliver(message.correlation_id, read_reply(message, trusts))) {
          log::warn("jms", "a reply came for {}, which nobody awaits",
                    printable(message.correlation_id));
        }
      }
    }
  }

  static Exchange read_reply(const broker::Message& message, bool trusts) {
    Exchange reply;
    try {
      reply = to_exchange(message, 0, trusts);
    } catch (const Error& unreadable) {
      reply.fail(unreadable);
    }
    if (const std::string failure = message.property(failure_property).to_string();
        !failure.empty()) {
      const size_t space = failure.find(' ');
      reply.fail(Error(Code::bad_message, failure.substr(space + 1)).as(failure.substr(0, space)));
    }
    return reply;
  }

  std::unique_ptr<Feed> feed_;
  Tasks settling_;
  Task<> task_;
};

class JmsProducer final : public Step, public Service {
 public:
  JmsProducer(std::shared_ptr<Link> link, Options options)
      : link_(std::move(link)), options_(std::move(options)) {}

  Task<> process(Exchange& exchange) override {
    broker::Message message = compose(exchange);
    if (options_.pattern.value_or(exchange.pattern) == Pattern::in_out &&
        !options_.ignores_reply_to) {
      return request(exchange, std::move(message));
    }
    auto* transaction = dynamic_cast<JoinedSends*>(exchange.progress.unit->transaction);
    if (transaction != nullptr && transaction->join(*link_, message)) return {};
    return link_->send(std::move(message), exchange.progress.writes);
  }

  bool ends_with_write() const override { return true; }

  Task<> stop() override {
    replies_.reset();
    return {};
  }

 private:
  broker::Message compose(const Exchange& exchange) const {
    broker::Message message = to_message(exchange, options_.feed.destination);
    if (const Value* name = exchange.headers.find(destination_header);
        name != nullptr && !name->is_null()) {
      message.destination = broker::Destination::parse(name->to_string(), message.destination.kind);
      message.erase_property(destination_header);
    }
    message.persistent = options_.persistent;
    message.priority = static_cast<uint8_t>(options_.priority);
    if (options_.time_to_live > 0ms)
      message.expires = epoch_milliseconds() + options_.time_to_live.count();
    if (options_.delivery_delay > 0ms)
      message.set_property(broker::scheduled_delay, options_.delivery_delay.count());
    if (!options_.preserves_qos) return message;

    const Map& headers = exchange.headers;
    if (!headers["JMSPriority"].is_null())
      message.priority =
          static_cast<uint8_t>(std::clamp<int64_t>(headers["JMSPriority"].to_integer(), 0, 9));
    if (!headers["JMSExpiration"].is_null())
      message.expires = headers["JMSExpiration"].to_integer();
    if (const std::string mode = headers["JMSDeliveryMode"].to_string(); !mode.empty())
      message.persistent = mode != "1" && mode != "NON_PERSISTENT";
    const std::string reply_to =
        options_.reply_to.empty() ? headers["JMSReplyTo"].to_string() : options_.reply_to;
    if (!reply_to.empty()) message.reply_to = parse_destination(reply_to);
    return message;
  }

  Task<> request(Exchange& exchange, broker::Message message) {
    if (message.correlation_id.empty()) message.correlation_id = table_.new_id();
    // A request that nobody awaits any longer need not be served.
    if (options_.time_to_live < 0ms)
      message.expires = epoch_milliseconds() + options_.request_timeout.count();

    std::optional<ReplyReader> own_replies;
    if (!options_.reply_to.empty() && options_.reply_queue == Options::ReplyQueue::shared) {
      message.reply_to = parse_destination(options_.reply_to);
      own_replies.emplace(
          co_await link_->subscribe(
              {message.reply_to, "JMSCorrelationID = " + selector_text(message.correlation_id)}),
          table_, options_.trusts_headers);
    } else {
      if (!replies_ || !opening_.empty()) co_await open_replies();
      message.reply_to = reply_to_;
    }
    Task<> reply = table_.expect(message.correlation_id, options_.request_timeout, exchange);
    if (reply.pending()) co_await link_->send(std::move(message), nullptr);
    co_await reply;
  }

  Task<> open_replies() {
    Turns::Ticket turn(opening_);
    co_await turn;
    if (replies_) co_return;
    reply_to_ = options_.reply_to.empty() ? co_await link_->create_temporary_queue()
                                          : parse_destination(options_.reply_to);
    replies_.emplace(co_await link_->subscribe({reply_to_}), table_, options_.trusts_headers);
  }

  std::shared_ptr<Link> link_;
  Options options_;
  ReplyTable table_;
  Turns opening_;
  broker::Destination reply_to_;
  std::optional<ReplyReader> replies_;
};

}  // namespace

StepPtr make_producer(Compiler& compiler, std::shared_ptr<Link> link, Options options) {
  if (options.pattern == Pattern::in_out) compiler.plan().obstacle = "it awaits a reply";
  auto producer = std::make_shared<JmsProducer>(std::move(link), std::move(options));
  compiler.add_service(producer);
  return producer;
}

}  // namespace caravan::jms
