#include "engine/user_component.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "engine/compiler.h"
#include "engine/inlet.h"
#include "flow/batcher.h"
#include "io/loop.h"

namespace caravan {
namespace {

// Takes all waiting exchanges to the pool thread at once, so that they share one thread hop.
class SinkStep final : public Step, public Service {
 public:
  explicit SinkStep(std::unique_ptr<Sink> sink) : sink_(std::move(sink)) {}

  Task<> process(Exchange& exchange) override {
    Item item{exchange};
    Task<Exchange> sent = item.result.task();
    batcher_->add(std::move(item), 0);
    exchange = co_await sent;
  }

  Task<> stop() override {
    batcher_.reset();
    return {};
  }

 private:
  struct Item {
    Exchange exchange;
    Promise<Exchange> result;
    std::optional<Error> failure;
  };

  Task<> send(std::vector<Item>& batch) {
    co_await offload([&] {
      const Error* outage = nullptr;  // Sending more after one would overtake its retry.
      for (Item& item : batch) {
        try {
          if (outage != nullptr) throw *outage;
          sink_->send(item.exchange);
        } catch (...) {
          const Error& failure = item.failure.emplace(Error::current());
          if (failure.code() == Code::unavailable) outage = &failure;
        }
      }
    });
    for (Item& item : batch)
      item.failure ? item.result.fail(*item.failure) : item.result.set(std::move(item.exchange));
  }

  std::unique_ptr<Sink> sink_;
  std::optional<Batcher<Item>> batcher_{std::in_place, BatchLimits{},
                                        [this](std::vector<Item>& batch) { return send(batch); }};
};

// Runs the source on a thread of its own, and hands its messages to the loop in batches.
class SourceConsumer final : public Consumer, public Intake {
 public:
  explicit SourceConsumer(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  Task<> run(Inlet& inlet) override {
    struct Closer {
      ~Closer() { consumer.close(); }
      SourceConsumer& consumer;
    } closer{*this};
    loop_ = &Loop::current();
    thread_ = std::thread([this] { run_source(); });
    for (;;) {
      std::unique_lock lock(mutex_);
      taken_.swap(waiting_);
      const bool ended = ended_;
      lock.unlock();
      emptied_.notify_all();

      if (taken_.empty() && ended) break;
      if (taken_.empty()) co_await arrived_.wait();
      for (; !taken_.empty(); taken_.pop_front()) {
        co_await inlet.room();
        inlet.submit(std::move(taken_.front().exchange), ack_of(taken_.front()));
      }
      co_await breathe();
    }
    if (failure_) throw *failure_;
  }

  Task<> stop() override {
    close();
    // What was accepted and never started is given back to the source.
    for (auto* items : {&taken_, &waiting_}) {
      for (Item& item : std::exchange(*items, {})) ack_of(item).settle(Outcome::retry);
    }
    if (thread_.joinable()) co_await offload([this] { thread_.join(); });
  }

  bool submit(Exchange exchange, std::function<void(Outcome)> finished) override {
    constexpr size_t most_waiting = 256;
    std::unique_lock lock(mutex_);
    emptied_.wait(lock, [&] { return stopping_ || waiting_.size() < most_waiting; });
    if (stopping_) return false;
    waiting_.push_back({std::move(exchange), std::move(finished)});
    if (waiting_.size() == 1) loop_->post([this] { arrived_.wake_all(); });
    return true;
  }

  bool stopping() const override { return stopping_; }

 private:
  struct Item {
    Exchange exchange;
    std::function<void(Outcome)> finished;
  };

  static Ack ack_of(Item& item) {
    if (!item.finished) return {};
    return Ack([finished = std::move(item.finished)](Outcome outcome, const Error*) {
      finished(outcome);
    });
  }

  void run_source() {
    try {
      source_->run(*this);
    } catch (...) {
      failure_ = Error::current();
    }
    const std::lock_guard lock(mutex_);
    ended_ = true;
    loop_->post([this] { arrived_.wake_all(); });
  }

  void close() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    emptied_.notify_all();
  }

  std::unique_ptr<Source> source_;
  Loop* loop_ = nullptr;
  std::thread thread_;
  Signal arrived_;
  std::deque<Item> taken_;

  std::mutex mutex_;
  std::condition_variable emptied_;
  std::deque<Item> waiting_;
  std::atomic<bool> stopping_ = false;
  bool ended_ = false;
  std::optional<Error> failure_;
};

class UserEndpoint final : public EndpointDefinition, public EndpointUri {
 public:
  explicit UserEndpoint(std::shared_ptr<Component> component) : component_(std::move(component)) {}

  void describe(OptionTable& table) override {
    table.add("path", path_, "What follows the scheme.").shorthand();
    table.others(options_);
  }

  StepPtr producer(Compiler& compiler) override {
    auto sink = component_->sink(*this);
    if (!sink) return nullptr;
    report_unasked(compiler);
    auto step = std::make_shared<SinkStep>(std::move(sink));
    compiler.add_service(step);
    return step;
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    auto source = component_->source(*this);
    if (!source) return nullptr;
    report_unasked(compiler);
    return std::make_shared<SourceConsumer>(std::move(source));
  }

  const std::string& path() const override { return path_; }

  std::optional<std::string> option(std::string_view name) override {
    asked_.emplace_back(name);
    const auto found = std::ranges::find(options_, name, &Node::name);
    return found != options_.end() ? std::optional((*found)->text) : std::nullopt;
  }

 private:
  void report_unasked(Compiler& compiler) const {
    for (const Node* given : options_) {
      if (std::ranges::find(asked_, given->name) != asked_.end()) continue;
      compiler.report(error(Code::bad_config, "{} has no option '{}'", compiler.node().name,
                            printable(given->name))
                          .hint(suggest(given->name, asked_))
                          .at(given->location));
    }
  }

  std::shared_ptr<Component> component_;
  std::string path_;
  Nodes options_;
  std::vector<std::string> asked_;
};

}  // namespace

std::unique_ptr<EndpointDefinition> user_endpoint(std::shared_ptr<Component> component) {
  return std::make_unique<UserEndpoint>(std::move(component));
}

}  // namespace caravan
