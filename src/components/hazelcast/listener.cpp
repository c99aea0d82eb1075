// Topics, and queues that are only observed. Hazelcast sends each event once, and keeps none.

#include <deque>

#include "base/log.h"
#include "components/hazelcast/item_runner.h"
#include "engine/lane.h"
#include "engine/runtime.h"
#include "flow/backoff.h"
#include "io/timer.h"

namespace caravan::hazelcast {
namespace {

class Listener final : public Consumer {
 public:
  Listener(Compiler& compiler, Options options)
      : runtime_(compiler.runtime()),
        route_(compiler.route_id()),
        options_(std::move(options)),
        client_({options_.cluster->options().members, options_.cluster->options().cluster,
                 [this] { return pace(); }}) {}

  // Listening begins before any source runs, so that the routes' own first messages are heard.
  Task<> start() override { co_await try_to_listen(); }

  Task<> run(Inlet& inlet) override {
    runner_.emplace(options_, inlet);
    for (Backoff backoff; !subscription_; co_await try_to_listen()) co_await sleep(backoff.next());
    // What has arrived exists nowhere else, so it still runs when this task is cancelled.
    struct Listening {
      ~Listening() { subscription.reset(); }
      std::unique_ptr<Client::Subscription>& subscription;
    } listening{subscription_};
    feeder_ = feed(inlet);
    co_await feeder_;
  }

  Task<> stop() override {
    feeder_ = {};
    busy_.reset();
    running_.cancel();
    subscription_.reset();
    client_.close();
    runtime_.count_unfinished(route_, inbox_.size(), "received from Hazelcast");
    return {};
  }

 private:
  static constexpr size_t most_bytes = size_t{8} << 20;

  struct Event {
    Bytes item;
    const char* action;
  };

  Task<> try_to_listen() {
    const std::string& name = options_.destination.name;
    try {
      if (options_.destination.kind == Destination::Kind::topic) {
        subscription_ = co_await Topic{client_, name}.listen(
            [this](Bytes item) { receive({std::move(item), "received"}); });
      } else {
        subscription_ = co_await Queue{client_, name}.listen(true, [this](bool added, Bytes item) {
          receive({std::move(item), added ? "added" : "removed"});
        });
      }
    } catch (const Error& failure) {
      log::warn(route_, "cannot listen to {}, trying again: {}", name, failure.message());
    }
  }

  void receive(Event event) {
    bytes_ += event.item.size();
    if (!busy_) busy_.emplace();
    inbox_.push_back(std::move(event));
    arrived_.wake_all();
  }

  // The connection is this consumer's own, so not reading from it delays nothing else.
  Task<> pace() {
    while (bytes_ >= most_bytes) co_await taken_.wait();
  }

  Task<> feed(Inlet& inlet) {
    for (;;) {
      if (inbox_.empty()) busy_.reset();
      while (inbox_.empty()) co_await arrived_.wait();
      // Past --max-messages there will never be room, and the rest is not wanted.
      if (runtime_.has_had_enough()) {
        inbox_.clear();
        continue;
      }
      co_await inlet.room();
      const Event event = std::move(inbox_.front());
      inbox_.pop_front();
      bytes_ -= event.item.size();
      taken_.wake_all();
      running_.add(run_event(event));
    }
  }

  Task<> run_event(Event event) {
    Map headers;
    if (!options_.converter) {
      headers = {{"CamelHazelcastListenerType", "cachelistener"},
                 {"CamelHazelcastListenerAction", event.action},
                 {"CamelHazelcastListenerTime", Value::time(epoch_milliseconds())},
                 {"CamelHazelcastCacheName", options_.destination.name}};
    }
    co_await runner_->run(event.item, nullptr, headers);
  }

  Runtime& runtime_;
  std::string route_;
  Options options_;
  std::deque<Event> inbox_;
  size_t bytes_ = 0;
  std::optional<Lane::Busy> busy_;
  Signal arrived_;
  Signal taken_;
  Client client_;
  std::unique_ptr<Client::Subscription> subscription_;
  std::optional<ItemRunner> runner_;
  Tasks running_;
  Task<> feeder_;
};

}  // namespace

ConsumerPtr make_listener(Compiler& compiler, const Options& options) {
  return std::make_shared<Listener>(compiler, options);
}

}  // namespace caravan::hazelcast
