// Items are taken in transactions, each of which commits once all its items have finished. A crash
// rolls them back into their places. One poll is open at a time, which keeps the queue's order,
// while earlier transactions run and commit; concurrentConsumers runs several such chains.
//
// When a transaction's member dies, the cluster keeps its items hidden for good, so those that have
// not finished are offered again from here. The reply to a poll can die with the member too. So in
// a cluster that would survive, each item is looked at before it is taken, by a single chain.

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
      chains_.add(take_for_ever(i));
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
  struct Taken {
    Bytes item;
    JoinedOffers joined;
    bool finished = false;
  };

  struct Batch {
    Transaction transaction;
    std::deque<Taken> taken;
    std::optional<Bytes> polled_for;
    Tasks items;
  };
  using BatchPtr = std::shared_ptr<Batch>;

  Task<> take_for_ever(size_t chain) {
    BatchPtr batch;
    for (Backoff backoff; taking_;) {
      bool failed = false;
      try {
        while (taking_ && chain > 0 && queue_.client.member_count() != 1)
          co_await wait_for(changed_, 100ms);
        if (!batch)
          batch = *open_.emplace(new Batch{co_await Transaction::begin(queue_.client, queue_.name)})
                       .first;
        const uint64_t additions = additions_;
        const bool emptied = co_await fill(*batch);
        if (!batch->taken.empty()) concluding_.add(conclude(std::exchange(batch, nullptr)));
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
      if (queue_.client.member_count() != 1) {
        batch.polled_for = co_await queue_.peek();
        if (!batch.polled_for) co_return true;
      }
      std::optional<Bytes> item = co_await batch.transaction.poll(queue_.name);
      batch.polled_for.reset();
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
    Taken& taken = batch.taken.emplace_back(Taken{std::move(item)});
    taken.joined.strict = options_.transacted;
    taken.joined.cluster = options_.cluster.get();
    taken.finished = co_await runner_->run(taken.item, &taken.joined) == Outcome::done;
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
    const auto deadline = Clock::now() + 5s;
    while (taking_ && concluding_.size() > 0 && Clock::now() < deadline)
      co_await wait_for(changed_, 5ms);
    if (taking_) co_await wait_for(added_, redelivery_.next());
    rolled_back_ = false;
  }

  // Makes the route's offers. False if a queue is too small to hold them until the commit.
  Task<bool> offer_all(const Batch& batch) {
    size_t offered = 0;
    for (const Taken& taken : batch.taken) {
      for (const auto& [queue, item] : taken.joined.offers) {
        while (!co_await batch.transaction.offer(queue, item)) {
          if (offered > 0 && batch.taken.size() > 1) co_return false;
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
        batch->taken, [](const Taken& taken) { return !taken.joined.offers.empty(); });
    if (ticket && offers) {
      Turns::Ticket& turn = *ticket;
      co_await turn;
    }
    bool committed = false;
    try {
      if (std::ranges::all_of(batch->taken, &Taken::finished) && !(offers && rolled_back_)) {
        const bool fits = co_await offer_all(*batch);
        batch_limit_ = fits ? std::min(batch_limit_ + 1, largest_batch)
                            : std::max<size_t>(batch->taken.size() / 2, 1);
        if (fits) co_await batch->transaction.commit();
        committed = fits;
      }
    } catch (const Error& failure) {
      if (!batch->taken.empty())
        log::warn(route_, "{} items of {} may come again: {}", batch->taken.size(), queue_.name,
                  failure.message());
    }
    if (committed) redelivery_.reset();
    for (Taken& taken : batch->taken) {
      for (const auto& follow : std::exchange(taken.joined.after_commit, {})) {
        if (committed) follow();
      }
    }
    if (!committed) {
      rolled_back_ = true;
      ticket.reset();
      co_await roll_back(*batch);
    }
    open_items_ -= batch->taken.size();
    open_.erase(batch);
    changed_.wake_all();
  }

  Task<> roll_back(const Batch& batch) {
    try {
      co_return co_await batch.transaction.rollback();
    } catch (const Error& failure) {
      log::debug(route_, "cannot roll back: {}", failure.message());
    }
    std::vector<std::string> hidden;
    for (const Taken& taken : batch.taken) {
      if (!taken.finished || !taken.joined.offers.empty()) hidden.push_back(taken.item.str());
    }
    if (batch.polled_for) hidden.push_back(batch.polled_for->str());
    if (hidden.empty() || !co_await queue_.client.has_left(batch.transaction.member())) co_return;

    log::warn(route_, "a member died holding {} items of {}; offering them again", hidden.size(),
              queue_.name);
    Backoff backoff;
    for (size_t next = 0; next < hidden.size();) {
      try {
        if (co_await queue_.offer(hidden[next], 1s)) ++next;
        continue;
      } catch (const Error& failure) {
        log::warn(route_, "cannot offer them, trying again: {}", failure.message());
      }
      co_await sleep(backoff.next());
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
