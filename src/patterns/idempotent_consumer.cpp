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
#include "engine/source_transaction.h"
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
  struct Entry {
    Turns turns;
    const void* holder = nullptr;  // The unit or transaction that must end before the key is free.
  };

  Task<> stop() override {
    writes.cancel();
    return {};
  }

  std::unordered_map<std::string, Entry> claims;
  Tasks writes;
};

// Holds a key until destroyed. Holders of one key take turns.
class Claim {
 public:
  Claim(std::shared_ptr<OpenKeys> keys, std::string key)
      : keys_(std::move(keys)), key_(std::move(key)), entry_(keys_->claims[key_]) {
    turn_.emplace(entry_.turns);
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() {
    if (turn_->await_ready()) entry_.holder = nullptr;
    turn_.reset();
    if (entry_.turns.empty()) keys_->claims.erase(key_);
  }

  Turns::Ticket& turn() { return *turn_; }
  const std::string& key() const { return key_; }
  const void*& holder() { return entry_.holder; }

 private:
  std::shared_ptr<OpenKeys> keys_;
  std::string key_;
  OpenKeys::Entry& entry_;
  std::optional<Turns::Ticket> turn_;
};

struct IdempotentConsumer final : Step {
  using ClaimPtr = std::shared_ptr<Claim>;

  Task<> process(Exchange& exchange) override {
    const Value id = expression->evaluate(exchange);
    if (id.is_null()) {
      throw Error(Code::bad_message, "idempotentConsumer found no message id")
          .as("org.apache.camel.processor.idempotent.NoMessageIdException");
    }
    auto* transaction = dynamic_cast<SourceTransaction*>(exchange.progress.unit->transaction);
    const void* scope =
        transaction != nullptr ? static_cast<void*>(transaction) : exchange.progress.unit;
    auto claim = std::make_shared<Claim>(open, prefix + id.to_string());
    if (co_await is_duplicate(*claim, scope, transaction != nullptr,
                              exchange.progress.order != nullptr)) {
      claim.reset();
      exchange.properties.set(Bytes::fixed("CamelDuplicateMessage"), true);
      if (!skips) co_await steps->process(exchange);
    } else if (transaction != nullptr) {
      co_await run_step(*steps, exchange);
      // A key recorded before the commit would make a crash's redelivery look like a duplicate.
      if (counts(exchange))
        transaction->after_commit.emplace_back(
            [this, claim] { open->writes.add(record(claim, {})); });
    } else {
      co_await run_and_record(exchange, std::move(claim));
    }
  }

  // Look-ups overlap, and end in the order they began.
  Task<bool> is_duplicate(Claim& claim, const void* scope, bool in_transaction, bool ordered) {
    Turns::Ticket entry(entrance);
    Turns::Ticket& turn = claim.turn();
    if (ordered && !turn.await_ready()) co_await entry;
    // An original that cannot finish before this message does is not waited for.
    bool duplicate = claim.holder() == scope;
    if (!duplicate) {
      // The original may sit in an open group, which would otherwise hold it for a second.
      if (!turn.await_ready()) Lane::current().starved.wake_all();
      co_await turn;
      if (in_transaction) claim.holder() = scope;
      duplicate = (co_await store->get(claim.key())).has_value();
    }
    if (ordered) co_await entry;
    co_return duplicate;
  }

  bool counts(const Exchange& exchange) const {
    return !exchange.error || (!forgets_failures && exchange.error->code() != Code::stopped);
  }

  // Copies that outlive the steps, as in a queue or a group, must finish before the key counts.
  Task<> run_and_record(Exchange& exchange, ClaimPtr claim) {
    Unit* outer = exchange.progress.unit;
    Unit unit{.original_body = outer->original_body,
              .original_headers = outer->original_headers,
              .route = outer->route,
              .source_dead_letters = outer->source_dead_letters};
    claim->holder() = &unit;
    const auto pending = std::make_shared<std::pair<Ack, bool>>(outer->ack.share(), false);
    unit.ack = Ack([this, claim, pending](Outcome outcome, const Error* error) {
      auto& [source, records] = *pending;
      if (outcome == Outcome::done && records)
        return open->writes.add(record(claim, std::move(source)));
      source.settle(outcome, error);
    });
    exchange.progress.unit = &unit;
    co_await run_step(*steps, exchange);
    exchange.progress.unit = outer;
    claim->holder() = nullptr;
    pending->second = counts(exchange);
    claim.reset();
    unit.ack.done();
  }

  Task<> record(ClaimPtr claim, Ack source) const {
    const Lane::Busy busy;
    claim->holder() = nullptr;
    co_await store->put(claim->key(), "");
    source.done();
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
    // Steps share keys only through a named repository.
    std::string name = store;
    if (name.empty()) {
      const int number = ++*compiler.shared<int>("idempotent steps of " + compiler.route_id());
      const std::string own = compiler.node().text_of("id");
      name = state_name(compiler,
                        compiler.route_id() + "/" + (own.empty() ? std::to_string(number) : own));
    }
    step->prefix = "idempotent/" + name + '\0';
    step->open = compiler.shared<OpenKeys>(step->prefix);
    step->skips = skips;
    step->forgets_failures = forgets_failures;
    compiler.plan().uses.push_back("the idempotent keys of " + name);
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
