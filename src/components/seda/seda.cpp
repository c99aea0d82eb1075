// seda: and stub:. A queued copy shares its source's ack, so a crash loses nothing that is queued.

#include <deque>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/inlet.h"
#include "engine/runtime.h"
#include "io/loop.h"
#include "io/timer.h"

namespace caravan {
namespace {

struct Item {
  Exchange exchange;
  Ack ack;
  Promise<Exchange> reply;
  bool awaited = false;
  size_t weight = 0;
};

// The messages waiting for one consumer.
struct Backlog {
  static constexpr size_t most_bytes = size_t{64} << 20;

  std::deque<Item> items;
  size_t bytes = 0;
  bool in_bursts = false;  // Its route takes a whole window at a time.
  Signal arrived;
};

struct Queue {
  bool full() const {
    for (const Backlog* backlog : consumers) {
      if (backlog->items.size() >= size || backlog->bytes >= Backlog::most_bytes) return true;
    }
    return false;
  }

  size_t size = 1000;
  bool shared = false;  // Every consumer gets every message.
  size_t declared_consumers = 0;
  std::vector<Backlog*> consumers;
  Turns entrance;
  Signal taken;
};

class SedaConsumer final : public Consumer {
 public:
  SedaConsumer(std::shared_ptr<Queue> queue, Runtime& runtime, std::string uri, int concurrency)
      : queue_(std::move(queue)),
        runtime_(runtime),
        uri_(std::move(uri)),
        concurrency_(concurrency) {}

  Task<> run(Inlet& inlet) override {
    queue_->consumers.push_back(&backlog_);
    backlog_.in_bursts = concurrency_ == 1 && inlet.capacity() > 1;
    if (concurrency_ > 1) inlet.set_concurrency(concurrency_);
    for (size_t count = 1;; ++count) {
      while (backlog_.items.empty()) co_await backlog_.arrived.wait();
      co_await inlet.room();
      Item item = std::move(backlog_.items.front());
      backlog_.items.pop_front();
      backlog_.bytes -= item.weight;
      queue_->taken.wake_all();
      item.awaited ? calls_.add(answer(inlet, std::move(item)))
                   : inlet.submit(std::move(item.exchange), std::move(item.ack));
      // Routes that feed each other for ever must still let in timers and signals.
      if (count % 1024 == 0) co_await breathe();
    }
  }

  Origin origin() const override { return Origin::routes; }
  bool idle() const override { return backlog_.items.empty(); }

  Task<> stop() override {
    calls_.cancel();
    runtime_.count_unfinished(uri_, std::exchange(backlog_.items, {}).size(), "queued");
    return {};
  }

 private:
  static Task<> answer(Inlet& inlet, Item item) {
    // A failure goes to the caller, so it need not count against the source as well.
    const auto source = std::make_shared<Ack>(std::move(item.ack));
    item.exchange.progress.guarded = true;
    co_await inlet.call(item.exchange, Ack([source](Outcome outcome, const Error*) {
                          source->settle(outcome == Outcome::reject ? Outcome::done : outcome);
                        }));
    item.reply.set(std::move(item.exchange));
  }

  std::shared_ptr<Queue> queue_;
  Runtime& runtime_;
  std::string uri_;
  int concurrency_;
  Backlog backlog_;
  Tasks calls_;
};

struct SendOptions {
  enum class Waiting : uint8_t { never, if_reply_expected, always };

  bool blocks = false;
  Duration offer_timeout = 0ms;
  bool discards_when_full = false;
  bool discards_unconsumed = false;
  Waiting waiting = Waiting::if_reply_expected;
  Duration timeout = 30s;
};

struct SedaProducer final : Step {
  Task<> process(Exchange& exchange) override {
    if (queue->consumers.empty()) {
      if (!options.discards_unconsumed) {
        throw error(Code::bad_message, "No consumers available on endpoint: {}", uri)
            .as("org.apache.camel.component.seda.SedaConsumerNotAvailableException");
      }
      log::debug(uri, "a message ends here");
      return {};
    }
    if (queue->full() || !queue->entrance.empty()) return send_when_there_is_room(exchange);
    return send(exchange);
  }

  Task<> send_when_there_is_room(Exchange& exchange) {
    {
      Turns::Ticket turn(queue->entrance);
      co_await turn;
      // The consumer shares this loop, and may only lack its turn or be between two bursts.
      if (queue->full()) co_await breathe();
      if (queue->full() && queue->consumers.front()->in_bursts) co_await wait_for(queue->taken, 1s);
      const auto deadline =
          Clock::now() + (options.offer_timeout > 0ms ? options.offer_timeout : 24h * 365);
      while (options.blocks && queue->full() && Clock::now() < deadline)
        co_await wait_for(queue->taken, deadline - Clock::now());
    }
    if (queue->full() && options.discards_when_full) co_return;
    if (queue->full()) {
      throw Error(Code::bad_message, "Queue full")
          .hint("set blockWhenFull=true to slow the source instead")
          .as("java.lang.IllegalStateException");
    }
    co_await send(exchange);
  }

  Task<> send(Exchange& exchange) {
    const bool awaited = options.waiting == SendOptions::Waiting::always ||
                         (options.waiting == SendOptions::Waiting::if_reply_expected &&
                          exchange.pattern == Pattern::in_out);
    for (Backlog* backlog : queue->consumers) {
      Item& item = backlog->items.emplace_back(Item{exchange, exchange.progress.unit->ack.share()});
      item.exchange.progress = {};
      item.weight = exchange.body.weight();
      item.awaited = awaited && backlog == queue->consumers.back();
      if (!item.awaited) item.exchange.pattern = Pattern::in_only;
      backlog->bytes += item.weight;
      backlog->arrived.wake_all();
      if (item.awaited) return take_reply(exchange, item.reply.task());
    }
    return {};
  }

  Task<> take_reply(Exchange& exchange, Task<Exchange> reply) const {
    if (options.timeout > 0ms && !co_await ends_within(reply, options.timeout)) {
      throw error(Code::timeout, "The OUT message was not received within: {} millis",
                  options.timeout.count())
          .as("org.apache.camel.ExchangeTimedOutException");
    }
    Exchange result = co_await reply;
    const detail::Progress ending = std::exchange(result.progress, exchange.progress);
    exchange = std::move(result);
    exchange.progress.state = ending.state;
    exchange.progress.exhausted = ending.exhausted;
  }

  std::shared_ptr<Queue> queue;
  SendOptions options;
  std::string uri;
};

template <bool stub>
struct SedaEndpoint final : EndpointDefinition {
  SedaEndpoint() { options.blocks = options.discards_unconsumed = stub; }

  void describe(OptionTable& table) override {
    table.add("name", name, stub ? "The endpoint that it stands in for." : "The queue's name.")
        .required()
        .shorthand();
    if (stub) return table.others(unused);
    table
        .add("size", size,
             "How many messages the queue holds; 0 leaves it to the other uses, or at 1000.")
        .at_least(0)
        .alias("queueSize");
    table.add("concurrentConsumers", concurrency, "Run this many at once, in no particular order.")
        .at_least(1);
    table.add("multipleConsumers", shared, "Let several routes each get every message.");
    table.add("blockWhenFull", options.blocks, "Wait for room, rather than fail the message.");
    table.add("offerTimeout", options.offer_timeout, "The longest such wait; 0 is endless.");
    table.add("discardWhenFull", options.discards_when_full, "Drop a message that finds no room.");
    table.add("discardIfNoConsumers", options.discards_unconsumed,
              "Drop messages if no route consumes the queue.");
    table.add("waitForTaskToComplete", options.waiting, {"Never", "IfReplyExpected", "Always"},
              "When to wait for the consuming route.");
    table.add("timeout", options.timeout, "The longest such wait; 0 is endless.");
    table.ignore(
        "pollTimeout limitConcurrentConsumers purgeWhenStopping failIfNoConsumers browseLimit "
        "virtualThreadPerTask");
  }

  std::shared_ptr<Queue> find_queue(Compiler& compiler) const {
    auto queue = compiler.shared<Queue>(uri());
    if (size > 0) queue->size = size;
    queue->shared = queue->shared || shared || stub;
    return queue;
  }
  std::string uri() const { return (stub ? "stub:" : "seda:") + name; }

  StepPtr producer(Compiler& compiler) override {
    auto step = std::make_shared<SedaProducer>();
    step->queue = find_queue(compiler);
    step->options = options;
    step->uri = uri();
    if (options.waiting == SendOptions::Waiting::always)
      compiler.plan().obstacle = "it awaits a reply";
    // Such a queue would only fill, and hold its sources' acks for ever.
    if (!options.discards_unconsumed && !compiler.runtime().stubs_all()) {
      compiler.after_load([step] {
        if (step->queue->declared_consumers > 0) return;
        throw error(Code::bad_config, "no route consumes {}", printable(step->uri))
            .hint("add a route from it, or set discardIfNoConsumers=true");
      });
    }
    return step;
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    const auto queue = find_queue(compiler);
    if (++queue->declared_consumers > 1 && !queue->shared) {
      throw error(Code::bad_config, "another route already consumes {}", uri())
          .hint("set multipleConsumers=true to give each a copy");
    }
    return std::make_shared<SedaConsumer>(queue, compiler.runtime(), uri(), concurrency);
  }

  std::string name;
  int size = 0;
  int concurrency = 1;
  bool shared = false;
  SendOptions options;
  Nodes unused;
};

}  // namespace

void add_seda_component(Catalog& catalog) {
  catalog.components.add<SedaEndpoint<false>>("seda", "A queue in memory between routes.");
  catalog.components.add<SedaEndpoint<true>>(
      "stub",
      "Stands in for any endpoint: messages go to the routes that consume it, or end here.");
}

}  // namespace caravan
