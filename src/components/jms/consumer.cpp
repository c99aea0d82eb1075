// A message is acknowledged after it has succeeded, together with what its route sent to the same
// broker. One that fails is tried again, as ActiveMQ's client does it, and then dead-lettered.

#include <algorithm>
#include <deque>

#include "base/log.h"
#include "components/jms/joined_sends.h"
#include "components/jms/options.h"
#include "components/jms/translation.h"
#include "engine/inlet.h"
#include "engine/lane.h"
#include "engine/runtime.h"
#include "io/loop.h"
#include "io/timer.h"

namespace caravan::jms {
namespace {

// Unless the route is transacted, sends are not held back beyond these, at the price that a crash
// may then repeat them.
constexpr Duration longest_hold = 1s;
constexpr size_t most_held_bytes = size_t{16} << 20;

class JmsConsumer final : public Consumer {
 public:
  JmsConsumer(Compiler& compiler, std::shared_ptr<Link> link, Options options)
      : runtime_(compiler.runtime()),
        route_(compiler.route_id()),
        link_(std::move(link)),
        options_(std::move(options)) {}

  // Subscribing comes before any source runs, so that a topic's first messages are not missed.
  Task<> start() override { feed_ = co_await link_->subscribe(options_.feed); }

  Task<> run(Inlet& inlet) override {
    inlet_ = &inlet;
    inlet.source_dead_letters();
    if (options_.concurrency > 1) inlet.set_concurrency(options_.concurrency);
    struct Taking {
      ~Taking() {
        consumer.taking_ = false;
        consumer.redeliveries_.cancel();
        consumer.tasks_.add(consumer.serve_other_routes());
      }
      JmsConsumer& consumer;
    } taking{*this};
    taking_ = true;
    for (size_t count = 1;; ++count) {
      if (!inlet.has_room()) co_await inlet.room();
      if (auto delivery = feed_->take()) {
        begin(std::move(*delivery));
        if (count % 512 == 0) co_await breathe();
      } else {
        if (feed_->is_starved()) inlet.starved();
        co_await feed_->arrival();
      }
    }
  }

  Origin origin() const override { return link_->origin(); }
  bool idle() const override { return feed_->is_drained(); }

  Task<> stop() override {
    holder_.cancel();
    tasks_.cancel();
    sending_.clear();
    feed_.reset();
    return {};
  }

 private:
  // One run of one message through the route.
  struct Attempt final : JoinedSends, std::enable_shared_from_this<Attempt> {
    bool join(const Link& link, broker::Message& message) override {
      if (&link != consumer->link_.get() || let_go) return false;
      if (sends.empty()) consumer->hold(*this);
      bytes += message.weight();
      sends.push_back(std::move(message));
      if (!strict && bytes > most_held_bytes) consumer->advance(true);
      return true;
    }

    JmsConsumer* consumer = nullptr;
    broker::Delivery delivery;
    std::vector<broker::Message> sends;
    size_t bytes = 0;
    bool in_line = false;
    bool concluded = false;
    bool let_go = false;
    Clock::time_point held_since;
    std::vector<Task<>> sent;  // Those that were let go.
    std::optional<Outcome> outcome;
    std::optional<Error> failure;
  };
  using AttemptPtr = std::shared_ptr<Attempt>;

  void begin(broker::Delivery delivery) {
    const auto attempt = std::make_shared<Attempt>();
    attempt->consumer = this;
    attempt->strict = options_.transacted;
    attempt->delivery = std::move(delivery);
    const broker::Message& message = *attempt->delivery.message;
    Ack ack([this, attempt](Outcome outcome, const Error* failure) {
      finish(attempt, outcome, failure);
    });
    if (options_.concurrency == 1) line_up(*attempt);
    answers_routes_ = answers_routes_ || (!message.reply_to.empty() && is_from_route(message));
    Exchange exchange;
    try {
      exchange = to_exchange(message, attempt->delivery.redeliveries, options_.trusts_headers);
    } catch (const Error& unreadable) {
      attempt->delivery.redeliveries = options_.redeliveries;
      return ack.settle(Outcome::reject, &unreadable);
    }
    const bool replies =
        !options_.ignores_reply_to && (!message.reply_to.empty() || !options_.reply_to.empty());
    if (replies) return tasks_.add(answer(attempt, std::move(exchange), std::move(ack)));
    inlet_->submit(std::move(exchange), std::move(ack), attempt.get());
  }

  Task<> answer(AttemptPtr attempt, Exchange exchange, Ack ack) {
    const broker::Message& request = *attempt->delivery.message;
    exchange.pattern = request.reply_to.empty() ? Pattern::in_only : Pattern::in_out;
    // A failure that travels back as the reply has been dealt with, unless the route is transacted.
    const bool transfers = options_.transfers_failures && !request.reply_to.empty();
    const auto outer = std::make_shared<Ack>(ack.share());
    co_await inlet_->call(
        exchange, Ack([outer, transfers, attempt](Outcome outcome, const Error* failure) {
          outer->settle(
              outcome == Outcome::reject && transfers && !attempt->strict ? Outcome::done : outcome,
              failure);
        }),
        attempt.get());
    try {
      if (!exchange.error || transfers) {
        broker::Message reply =
            to_message(exchange, request.reply_to.empty() ? parse_destination(options_.reply_to)
                                                          : request.reply_to);
        reply.correlation_id = request.correlation_id.empty() ? request.id : request.correlation_id;
        reply.persistent = options_.persistent;
        if (exchange.error)
          reply.set_property(failure_property,
                             exchange.error->java_class() + " " + exchange.error->message());
        // A temporary queue may be gone with its caller, which must not undo the work.
        const bool alone = reply.destination.is_temporary() || exchange.error;
        if (alone || !attempt->join(*link_, reply)) co_await link_->send(std::move(reply), nullptr);
      }
    } catch (const Error& failure) {
      const bool caller_left =
          request.reply_to.is_temporary() && failure.code() == Code::bad_message;
      if (!caller_left) ack.worsen(Outcome::reject, &failure);
      log::warn(route_, "cannot reply: {}", failure.message());
    }
    ack.done();
  }

  void line_up(Attempt& attempt) {
    if (!std::exchange(attempt.in_line, true)) sending_.push_back(attempt.shared_from_this());
  }

  void hold(Attempt& attempt) {
    line_up(attempt);
    attempt.held_since = Clock::now();
    if (!holder_.pending()) holder_.start(longest_hold, [this] { advance_overdue(); });
  }

  void advance_overdue() {
    const auto first = std::ranges::find_if(
        sending_, [](const AttemptPtr& attempt) { return !attempt->sends.empty(); });
    if (first == sending_.end()) return;
    const auto left = (*first)->held_since + longest_hold - Clock::now();
    if (left <= 0ms) advance(true);
    holder_.start(left > 0ms ? left : longest_hold, [this] { advance_overdue(); });
  }

  void finish(const AttemptPtr& attempt, Outcome outcome, const Error* failure) {
    if (!feed_) return;
    attempt->outcome = outcome;
    if (failure != nullptr) attempt->failure = *failure;
    if (attempt->sends.empty()) {
      attempt->concluded = true;
      tasks_.add(conclude(attempt));
    }
    advance(false);
  }

  // Sends commit in the order of the deliveries or, under concurrency, of each one's first send.
  void advance(bool letting_go) {
    while (!sending_.empty()) {
      const AttemptPtr attempt = sending_.front();
      if (!attempt->outcome && (!letting_go || attempt->strict)) return;
      sending_.pop_front();
      if (!attempt->outcome) let_go(*attempt);
      if (attempt->outcome && !attempt->concluded) tasks_.add(conclude(attempt));
    }
  }

  // At shutdown, other routes may still await replies from this one, and what they published to it
  // is kept nowhere else.
  Task<> serve_other_routes() {
    const bool transient =
        !options_.feed.destination.is_queue() && options_.feed.durable_name.empty();
    if (!transient && !answers_routes_) co_return;
    inlet_->count_messages(false);
    for (;; co_await feed_->arrival()) {
      const Lane::Busy busy;
      while (auto delivery = feed_->take()) {
        const broker::Message& message = *delivery->message;
        if (!is_from_route(message) || (!transient && message.reply_to.empty())) continue;
        while (!inlet_->has_room()) co_await inlet_->room();
        begin(std::move(*delivery));
      }
    }
  }

  void let_go(Attempt& attempt) {
    attempt.let_go = true;
    for (broker::Message& message : std::exchange(attempt.sends, {}))
      attempt.sent.push_back(link_->send(std::move(message), nullptr));
  }

  Task<> conclude(AttemptPtr attempt) {
    const Lane::Busy busy;
    const broker::Delivery& delivery = attempt->delivery;
    const bool last_chance =
        options_.redeliveries >= 0 && delivery.redeliveries >= options_.redeliveries;
    try {
      // What a failed route sent stands, as in Camel, but once and not for each redelivery.
      if (attempt->outcome == Outcome::reject && last_chance && !attempt->strict) let_go(*attempt);
      for (Task<>& sent : attempt->sent) co_await sent;
      if (attempt->outcome == Outcome::done) {
        co_await feed_->commit(delivery.tag, std::move(attempt->sends));
        for (const auto& follow : std::exchange(attempt->after_commit, {})) follow();
        co_return;
      }
    } catch (const Error& refusal) {
      attempt->failure = refusal;
      attempt->outcome = refusal.code() == Code::unavailable ? Outcome::retry : Outcome::reject;
    }

    attempt->after_commit.clear();
    if (!feed_->holds(delivery.tag)) co_return;
    const Error failure = attempt->failure.value_or(Error(Code::stopped, "it did not finish"));
    if (attempt->outcome == Outcome::reject && last_chance) {
      runtime_.count_failure(route_, failure,
                             delivery.message->persistent ? "sent to the dead-letter queue"
                                                          : "dropped, as it is not persistent");
      co_await feed_->dead_letter(delivery.tag, failure.describe());
    } else if (taking_) {
      log::warn(route_, "a message failed, and will be delivered again: {}", failure.describe());
      redeliveries_.add(redeliver(delivery));
    } else if (attempt->outcome == Outcome::reject) {
      runtime_.count_failure(route_, failure, "left in its queue");
    }
  }

  Task<> redeliver(broker::Delivery delivery) {
    const Lane::Busy busy;
    co_await sleep(options_.redelivery_delay);
    while (!inlet_->has_room()) co_await inlet_->room();
    ++delivery.redeliveries;
    begin(std::move(delivery));
  }

  Runtime& runtime_;
  std::string route_;
  std::shared_ptr<Link> link_;
  Options options_;
  Inlet* inlet_ = nullptr;
  bool taking_ = false;
  bool answers_routes_ = false;
  std::unique_ptr<Feed> feed_;
  std::deque<AttemptPtr> sending_;
  Timer holder_;
  Tasks redeliveries_;
  Tasks tasks_;
};

}  // namespace

ConsumerPtr make_consumer(Compiler& compiler, std::shared_ptr<Link> link, Options options) {
  return std::make_shared<JmsConsumer>(compiler, std::move(link), std::move(options));
}

}  // namespace caravan::jms
