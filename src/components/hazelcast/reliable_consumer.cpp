// Reads a reliable topic from where the route left off. The position is saved in the data
// directory, and only as far as items have finished.

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "clients/hazelcast/data.h"
#include "components/hazelcast/item_runner.h"
#include "engine/lane.h"
#include "engine/runtime.h"
#include "flow/backoff.h"
#include "flow/finished_prefix.h"
#include "io/timer.h"
#include "store/local/data_directory.h"

namespace caravan::hazelcast {
namespace {

constexpr size_t most_open_items = 16'384;

class ReliableConsumer final : public Consumer {
 public:
  ReliableConsumer(Compiler& compiler, Options options)
      : runtime_(compiler.runtime()),
        route_(compiler.route_id()),
        options_(std::move(options)),
        topic_(options_.cluster->client(), options_.destination.name),
        key_(fmt::format("hazelcast/1/{}/{}/{}", route_, options_.cluster->options().cluster,
                         options_.destination.name)) {}

  Task<> start() override {
    if (const auto saved = co_await store().get(key_)) next_ = parse_integer(*saved);
    try {
      co_await find_position();
    } catch (const Error& failure) {
      if (failure.code() != Code::unavailable) throw;
    }
  }

  Task<> run(Inlet& inlet) override {
    runner_.emplace(options_, inlet);
    for (Backoff backoff;;) {
      std::optional<ReliableTopic::Page> page;
      try {
        if (backoff.attempts() > 0 || !next_) co_await find_position();
        page = co_await topic_.read(next_.value_or(0));
        backoff.reset();
      } catch (const Error& failure) {
        log::warn(route_, "cannot read {}, trying again: {}", options_.destination.name,
                  failure.message());
      }
      co_await (page ? submit(inlet, *page) : sleep(backoff.next()));
    }
  }

  Task<> stop() override {
    running_.cancel();
    co_await saver_;
  }

 private:
  store::KeyValue& store() { return runtime_.data_directory().key_value(); }

  // A first run begins at the end. A position beyond the end means that the cluster began anew.
  Task<> find_position() {
    const int64_t end = co_await topic_.end();
    if (next_ && *next_ <= end) co_return;
    next_ = next_ ? 0 : end;
    co_await store().put(key_, std::to_string(*next_));
  }

  Task<> submit(Inlet& inlet, const ReliableTopic::Page& page) {
    int64_t number = page.next - std::ssize(page.envelopes);
    if (number > next_) {
      runtime_.count_failure(
          route_,
          error(Code::bad_message, "{} messages of {} were overwritten before they were read",
                number - next_.value_or(0), options_.destination.name)
              .hint("raise the ringbuffer's capacity or time to live"),
          "");
    }
    for (const Bytes& envelope : page.envelopes) {
      while (prefix_.size() >= most_open_items) {
        inlet.starved();
        co_await sleep(10ms);
      }
      co_await inlet.room();
      next_ = ++number;
      running_.add(run_item(envelope, prefix_.open(number)));
    }
  }

  Task<> run_item(Bytes item, uint64_t place) {
    try {
      item = unwrap_reliable(item);
    } catch (const Error& failure) {
      // Left whole, it is unreadable, and so is parked.
      log::debug(route_, "{}", failure.message());
    }
    while (co_await runner_->run(item) != Outcome::done) co_await sleep(1s);
    if (const auto reached = prefix_.finish(place)) unsaved_ = reached;
    if (unsaved_ && !saver_.pending()) saver_ = save();
  }

  Task<> save() {
    const Lane::Busy busy;
    try {
      while (const auto position = std::exchange(unsaved_, std::nullopt))
        co_await store().put(key_, std::to_string(*position));
    } catch (const Error& failure) {
      runtime_.count_failure(route_, failure.during("cannot save the position"), "");
    }
  }

  Runtime& runtime_;
  std::string route_;
  Options options_;
  ReliableTopic topic_;
  std::string key_;
  std::optional<int64_t> next_;
  FinishedPrefix<int64_t> prefix_;
  std::optional<int64_t> unsaved_;
  std::optional<ItemRunner> runner_;
  Tasks running_;
  Task<> saver_;
};

}  // namespace

ConsumerPtr make_reliable_consumer(Compiler& compiler, const Options& options) {
  return std::make_shared<ReliableConsumer>(compiler, options);
}

}  // namespace caravan::hazelcast
