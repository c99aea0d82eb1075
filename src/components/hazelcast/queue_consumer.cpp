// Items are taken in transactions, each of which commits once all its items have finished. A crash
// rolls them back into their places. One poll is open at a time, which keeps the queue's order,
// while earlier transactions run and commit; concurrentConsumers runs several such chains.

#include <algorithm>
#include <deque>

#include "base/log.h"
#include "components/hazelcast/item_runner.h"
#include "engine/lane.h"
#include "flow/backoff.h"
#include "flow/counted.h"
#include "io/timer.h"

namespace caravan::hazelcast {
namespace {

constexpr size_t largest_batch = 256;
constexpr size_t most_open_items = 2048;
constexpr Duration longest_batch_time = 50ms;
// A rollback makes items available without any event.
constexpr Duration idle_poll_period = 500ms;
constexpr size_t most_chains = 8;

class QueueConsumer final : public Consumer {
 public:
  QueueConsumer(std::string route, Options options)
      : route_(std::move(route)),
        options_(std::move(options)),
        queue_{options_.cluster->client(), options_.destination.name} {}

  Task<> run(Inlet& inlet) override {
    inlet_ = &inlet;
    runner_.emplace(options_, inlet);
    // The chains are not cancelled with this task, since a poll must not be abandoned.
    struct Taking {
      ~Taking() {
        consumer.taking_ = false;
        consumer.changed_.wake_all();
        consumer.added_.wake_all();
      }
      QueueConsumer& consumer;
    } taking{*this};
    taking_ = true;
    for (size_t i = 0; i < std::min<size_t>(options_.concurrency, most_chains); ++i)
      chains_.add(take_for_ever());
    co_await chains_.join();
  }

  Task<> stop() override {
    Task<> ended = chains_.join();
    co_await ends_within(ended, 1s);
    // Closing the connection rolls back what is left.
    chains_.cancel();
    concluding_.cancel();
    listening_.reset();
    for (const auto& batch : std::exchange(open_, {})) batch->items.cancel();
  }

 private:
  struct Batch {
    Transaction transaction;
    std::deque<JoinedOffers> joined;  // One for each item.
    bool failed = false;
    Tasks items;
  };
  using BatchPtr = std::shared_ptr<Batch>;

  Task<> take_for_ever() {
    BatchPtr batch;
    for (Backoff backoff; taking_;) {
      bool failed = false;
      try {
        if (!batch)
          batch = *open_.emplace(new Batch{co_await Transaction::begin(queue_.client, queue_.name)})
                       .first;
        const uint64_t additions = additions_;
        const bool emptied = co_await fill(*batch);
        if (!batch->joined.empty()) concluding_.add(conclude(std::exchange(batch, nullptr)));
        if (emptied) co_await await_items(additions);
        if (rolled_back_) co_await recover();
        backoff.reset();
      } catch (const Error& failure) {
        log::warn(route_, "cannot take from {}, trying again: {}", queue_.name, failure.message());
        failed = true;
      }
      if (failed && batch) concluding_.add(conclude(std::exchange(batch, nullptr)));
      if (failed) co_await wait_for(added_, backoff.next());
    }
    if (batch) concluding_.add(conclude(batch));
  }

  // True if the queue is empty.
  Task<bool> fill(Batch& batch) {
    const auto deadline = Clock::now() + longest_batch_time;
    for (size_t taken = 0; taken < batch_limit_ && !rolled_back_; ++taken) {
      while (taking_ && !has_room()) {
        if (taken > 0 && (open_items_ >= most_open_items || Clock::now() >= deadline))
          co_return false;
        if (open_items_ >= most_open_items) inlet_->starved();
        co_await wait_for(changed_, 5ms);
      }
      if (!taking_ || (taken > 0 && Clock::now() >= deadline)) co_return false;
      std::optional<Bytes> item = co_await batch.transaction.poll(queue_.name);
      if (!item) co_return true;
      // Another chain may have taken the last place meanwhile.
      while (taking_ && !inlet_->has_room()) co_await wait_for(changed_, 5ms);
      ++open_items_;
      // While there is a backlog, an event for each item would only cost time.
      if (++since_empty_ > largest_batch) listening_.reset();
      batch.items.add(run_item(batch, std::move(*item)));
    }
    co_return false;
  }

  bool has_room() const { return open_items_ < most_open_items && inlet_->has_room(); }

  Task<> run_item(Batch& batch, Bytes item) {
    JoinedOffers& joined = batch.joined.emplace_back();
    joined.strict = options_.transacted;
    joined.cluster = options_.cluster.get();
    if (co_await runner_->run(std::move(item), &joined) != Outcome::done) batch.failed = true;
    changed_.wake_one();
  }

  Task<> await_items(uint64_t additions) {
    since_empty_ = 0;
    if (!listening_ && registering_ == 0) {
      const Counted registering(registering_);
      listening_ = co_await queue_.listen(false, [this](bool added, const Bytes&) {
        additions_ += added ? 1 : 0;
        if (added) added_.wake_one();
      });
    } else if (taking_ && additions == additions_) {
      co_await wait_for(added_, idle_poll_period);
    }
  }

  // After a rollback, nothing is taken until all that is open has ended, so that order is regained.
  Task<> recover() {
    while (taking_ && concluding_.size() > 0) co_await wait_for(changed_, 5ms);
    if (taking_) co_await wait_for(added_, redelivery_.next());
    rolled_back_ = false;
  }

  // Makes the route's offers. False if a queue is too small to hold them until the commit.
  Task<bool> offer_all(const Batch& batch) {
    size_t offered = 0;
    for (const JoinedOffers& joined : batch.joined) {
      for (const auto& [queue, item] : joined.offers) {
        while (!co_await batch.transaction.offer(queue, item)) {
          if (offered > 0 && batch.joined.size() > 1) co_return false;
          co_await sleep(20ms);
        }
        ++offered;
      }
    }
    co_return true;
  }

  Task<> conclude(BatchPtr batch) {
    // With one chain, offers reach their queues in the order of the items.
    std::optional<Turns::Ticket> ticket;
    if (options_.concurrency == 1) ticket.emplace(order_);
    co_await batch->items.join();
    const Lane::Busy busy;
    const bool offers = std::ranges::any_of(
        batch->joined, [](const JoinedOffers& joined) { return !joined.offers.empty(); });
    if (ticket && offers) {
      Turns::Ticket& turn = *ticket;
      co_await turn;
    }
    bool committed = false;
    try {
      if (!batch->failed && !(offers && rolled_back_)) {
        const bool fits = co_await offer_all(*batch);
        batch_limit_ = fits ? std::min(batch_limit_ + 1, largest_batch)
                            : std::max<size_t>(batch->joined.size() / 2, 1);
        if (fits) co_await batch->transaction.commit();
        committed = fits;
      }
    } catch (const Error& failure) {
      if (!batch->joined.empty())
        log::warn(route_, "{} items of {} may come again: {}", batch->joined.size(), queue_.name,
                  failure.message());
    }
    if (committed) redelivery_.reset();
    if (!committed) {
      rolled_back_ = true;
      co_await roll_back(batch->transaction);
    }
    open_items_ -= batch->joined.size();
    open_.erase(batch);
    changed_.wake_all();
  }

  Task<> roll_back(const Transaction& transaction) {
    try {
      if (transaction.is_open()) co_await transaction.rollback();
    } catch (const Error& failure) {
      log::debug(route_, "cannot roll back: {}", failure.message());
    }
  }

  std::string route_;
  Options options_;
  Queue queue_;
  Inlet* inlet_ = nullptr;
  std::optional<ItemRunner> runner_;
  bool taking_ = false;
  bool rolled_back_ = false;
  Backoff redelivery_{10ms, 5s};
  size_t batch_limit_ = largest_batch;
  size_t open_items_ = 0;
  size_t registering_ = 0;
  size_t since_empty_ = 0;
  uint64_t additions_ = 0;
  Signal changed_;
  Signal added_;
  Turns order_;
  std::set<BatchPtr> open_;
  std::unique_ptr<Client::Subscription> listening_;
  Tasks concluding_;
  Tasks chains_;
};

}  // namespace

ConsumerPtr make_queue_consumer(Compiler& compiler, const Options& options) {
  return std::make_shared<QueueConsumer>(compiler.route_id(), options);
}

}  // namespace caravan::hazelcast
