// A key is recorded only once its message has finished, so a crash can repeat a message but can
// never make its retry look like a duplicate. Until then a duplicate waits for the outcome.

#include <deque>
#include <map>
#include <unordered_map>

#include "base/text.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/lane.h"
#include "engine/pipeline.h"
#include "engine/plan.h"
#include "flow/turns.h"
#include "patterns/repository.h"

namespace caravan {
namespace {

// The most recent keys, forgotten at exit, as Camel's MemoryIdempotentRepository keeps them.
class RecentKeys final : public store::KeyValue {
 public:
  explicit RecentKeys(size_t capacity) : capacity_(capacity) {}

  Task<std::optional<std::string>> get(std::string key) override {
    const auto found = entries_.find(key);
    co_return found != entries_.end() ? std::optional(found->second) : std::nullopt;
  }

  Task<> write(std::vector<Change> changes) override {
    for (Change& change : changes) {
      if (!change.value) {
        entries_.erase(change.key);
      } else if (entries_.insert_or_assign(change.key, std::move(*change.value)).second) {
        order_.push_back(std::move(change.key));
      }
    }
    for (; order_.size() > capacity_; order_.pop_front()) entries_.erase(order_.front());
    return {};
  }

  Task<std::vector<Entry>> scan(std::string /*prefix*/, std::string /*after*/,
                                size_t /*limit*/) override {
    throw Error(Code::bad_config, "MemoryIdempotentRepository can hold only idempotent keys");
  }

 private:
  size_t capacity_;
  std::unordered_map<std::string, std::string> entries_;
  std::deque<std::string> order_;
};

// The keys of one repository whose messages are under way.
struct OpenKeys final : Service {
  Task<> stop() override {
    writes.cancel();
    return {};
  }
  std::unordered_map<std::string, Turns> claims;
  Tasks writes;
};

// Holds a key until destroyed. Holders of one key take turns.
class Claim {
 public:
  Claim(OpenKeys& keys, std::string key) : keys_(keys), key_(std::move(key)) {
    turn_.emplace(keys.claims[key_]);
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() {
    turn_.reset();
    if (keys_.claims[key_].empty()) keys_.claims.erase(key_);
  }

  Turns::Ticket& turn() { return *turn_; }
  const std::string& key() const { return key_; }

 private:
  OpenKeys& keys_;
  std::string key_;
  std::optional<Turns::Ticket> turn_;
};

struct IdempotentConsumer final : Step {
  Task<> process(Exchange& exchange) override {
    const Value id = expression->evaluate(exchange);
    if (id.is_null()) {
      throw Error(Code::bad_message, "idempotentConsumer found no message id")
          .as("org.apache.camel.processor.idempotent.NoMessageIdException");
    }
    auto claim = std::make_unique<Claim>(*open, prefix + id.to_string());
    bool duplicate = false;
    {
      // Look-ups overlap, and end in the order they began.
      Turns::Ticket entry(entrance);
      Turns::Ticket& turn = claim->turn();
      // The original may sit in an open group, which would otherwise hold it for a second.
      if (!turn.await_ready()) Lane::current().starved.wake_all();
      co_await turn;
      duplicate = (co_await store->get(claim->key())).has_value();
      if (exchange.progress.order != nullptr) co_await entry;
    }
    if (duplicate) {
      claim.reset();
      exchange.properties.set(Bytes::fixed("CamelDuplicateMessage"), true);
      if (!skips) co_await steps->process(exchange);
      co_return;
    }

    // Copies that outlive these steps, as in a queue or a group, must finish before the key counts.
    Unit unit{.original_body = exchange.progress.unit->original_body,
              .original_headers = exchange.progress.unit->original_headers,
              .route = exchange.progress.unit->route,
              .source_dead_letters = exchange.progress.unit->source_dead_letters};
    const auto pending =
        std::make_shared<Pending>(Pending{std::move(claim), exchange.progress.unit->ack.share()});
    unit.ack = Ack([this, pending](Outcome outcome, const Error* error) {
      if (outcome == Outcome::done && pending->records)
        return open->writes.add(record(std::move(*pending)));
      pending->source.settle(outcome, error);
    });
    Unit* outer = std::exchange(exchange.progress.unit, &unit);
    co_await run_step(*steps, exchange);
    exchange.progress.unit = outer;
    pending->records =
        !exchange.error || (!forgets_failures && exchange.error->code() != Code::stopped);
    unit.ack.done();
  }

  struct Pending {
    std::unique_ptr<Claim> claim;
    Ack source;
    bool records = false;
  };

  Task<> record(Pending pending) const {
    const Lane::Busy busy;
    co_await store->put(pending.claim->key(), "");
    pending.source.done();
  }

  ExpressionPtr expression;
  std::shared_ptr<store::KeyValue> store;
  std::shared_ptr<OpenKeys> open;
  std::string prefix;
  bool skips = true;
  bool forgets_failures = true;
  StepPtr steps;
  Turns entrance;
};

struct IdempotentDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.expression(id, "What identifies a message.");
    table
        .add("idempotentRepository", store,
             "Where keys are kept; by default the data directory, for good.")
        .alias("messageIdRepositoryRef");
    table.add("skipDuplicate", skips,
              "If false, duplicates take the steps too, with CamelDuplicateMessage set.");
    table.add("removeOnFailure", forgets_failures,
              "If false, a failed message's key counts as seen.");
    table.steps(steps, "What happens to each new message.");
    table.ignore("eager completionEager");
  }

  StepPtr build(Compiler& compiler) override {
    auto step = std::make_shared<IdempotentConsumer>();
    step->expression = compiler.expression(id);
    step->store = repository(compiler, store);
    step->prefix = "idempotent/" + (store.empty() ? compiler.route_id() : store) + '\0';
    step->open = compiler.shared<OpenKeys>(step->prefix);
    step->skips = skips;
    step->forgets_failures = forgets_failures;
    compiler.plan().uses.push_back("the idempotent keys of " +
                                   (store.empty() ? compiler.route_id() : store));
    compiler.plan().add("look-up", compiler.node().location).waits = true;
    step->steps = compiler.steps(steps);
    return step;
  }

  const Node* id = nullptr;
  std::string store;
  bool skips = true;
  bool forgets_failures = true;
  Nodes steps;
};

struct RecentKeysBean final : BeanDefinition {
  void describe(OptionTable& table) override {
    table.add("cacheSize", capacity, "How many keys to remember.").at_least(1).alias("0");
    table.ignore("factoryMethod");
  }
  std::any build(Compiler& /*compiler*/) override {
    return std::shared_ptr<store::KeyValue>(std::make_shared<RecentKeys>(capacity));
  }
  int capacity = 1000;
};

}  // namespace

void add_idempotent_consumer(Catalog& catalog) {
  catalog.steps.add<IdempotentDefinition>("idempotentConsumer",
                                          "Skips its steps for a message that it has seen.");
  catalog.beans.add<RecentKeysBean>("MemoryIdempotentRepository",
                                    "The most recent idempotent keys, in memory.");
}

}  // namespace caravan
