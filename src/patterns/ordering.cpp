// sort, which orders the parts of a message, and resequence, which orders messages.

#include <algorithm>
#include <deque>
#include <map>

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/inlet.h"
#include "engine/lane.h"
#include "engine/plain_step.h"
#include "engine/runtime.h"
#include "io/timer.h"
#include "languages/numbers.h"

namespace caravan {
namespace {

// Numbers come first, by size; the rest follow by their text.
struct Before {
  bool operator()(const Value& left, const Value& right) const {
    if (left.is_number() != right.is_number()) return left.is_number();
    if (left.is_number()) return compare_numbers(left, right) == std::strong_ordering::less;
    return left.to_bytes().view() < right.to_bytes().view();
  }
};

struct SortDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.expression(parts, "A list. Sorted, it becomes the body.");
    table.needs_java("comparator");
  }
  StepPtr build(Compiler& compiler) override {
    return step_from([expression = compiler.expression(parts)](Exchange& exchange) {
      const Value value = expression->evaluate(exchange);
      List list = value.is_list() ? value.to_list() : List{value};
      std::ranges::sort(list.edit(), Before());
      exchange.body = list;
    });
  }
  const Node* parts = nullptr;
};

struct SequenceRules final : Definition {
  void describe(OptionTable& table) override {
    table.add("batchSize", size, "How many messages to gather.").at_least(1).alias("capacity");
    table.add("batchTimeout", timeout, "How long to wait for them, or for a gap to fill.")
        .at_least(0)
        .alias("timeout");
    if (!streams) table.add("reverse", reversed, "Highest first.");
    // A duplicate is never dropped.
    table.ignore("allowDuplicates deliveryAttemptInterval");
    table.needs_java("comparator");
  }
  bool streams = false;
  int size = 100;
  Duration timeout = 1s;
  bool reversed = false;
};

// Waiting messages hold their acks, for no longer than the timeout.
struct Resequencer final : Step, Service {
  struct Held {
    Exchange exchange;
    Ack ack;
  };

  Task<> process(Exchange& exchange) override {
    Value position = key->evaluate(exchange);
    if (rules.streams) position = position.to_integer();
    held.emplace(std::move(position), Held{exchange, exchange.progress.unit->ack.share()})
        ->second.exchange.progress = {};
    if (!timer.pending()) timer.start(rules.timeout, [this] { release(true); });
    release(std::ssize(held) >= rules.size);
    if (sender.pending()) co_await emptied.wait();
  }

  // A stream lets go of what follows without a gap; when `forced`, also of its lowest.
  void release(bool forced) {
    while (!held.empty()) {
      const auto next = rules.reversed ? std::prev(held.end()) : held.begin();
      if (rules.streams) {
        if (!std::exchange(forced, false) && !(last && next->first.to_integer() - 1 <= *last))
          break;
        last = std::max(last.value_or(INT64_MIN), next->first.to_integer());
      } else if (!forced) {
        break;
      }
      ready.push_back(std::move(held.extract(next).mapped()));
    }
    if (held.empty()) timer.cancel();
    if (!held.empty() && !timer.pending()) timer.start(rules.timeout, [this] { release(true); });
    if (!ready.empty() && !sender.pending()) sender = send();
  }

  Task<> send() {
    const Lane::Busy busy;
    for (co_await yield(); !ready.empty(); ready.pop_front()) {
      co_await output->room();
      output->submit(std::move(ready.front().exchange), std::move(ready.front().ack));
    }
    emptied.wake_all();
  }

  void flush(Ending /*ending*/) override {
    while (!held.empty()) release(true);
  }

  Task<> stop() override {
    timer.cancel();
    sender = {};
    runtime->count_unfinished(output->route(),
                              std::exchange(held, {}).size() + std::exchange(ready, {}).size(),
                              "waiting to be put in order");
    return {};
  }

  ExpressionPtr key;
  SequenceRules rules;
  Runtime* runtime = nullptr;
  std::shared_ptr<Inlet> output;
  std::multimap<Value, Held, Before> held;
  std::optional<int64_t> last;
  std::deque<Held> ready;
  Signal emptied;
  Timer timer;
  Task<> sender;
};

struct ResequenceDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.expression(key, "A message's position.");
    table
        .add("batchConfig", batch,
             "Sort in batches, by batchSize (100), batchTimeout (1s) and reverse. This is the "
             "default.")
        .alias("batch-config");
    table
        .add("streamConfig", stream,
             "Pass on consecutive numbers at once, by capacity (1000) and timeout (1s).")
        .alias("stream-config");
    table.steps(steps, "What happens to the messages, in order.");
  }
  StepPtr build(Compiler& compiler) override {
    auto step = std::make_shared<Resequencer>();
    step->rules.streams = stream != nullptr;
    if (stream != nullptr) step->rules.size = 1000;
    if (const Node* rules = stream != nullptr ? stream : batch) compiler.bind(step->rules, *rules);
    step->key = compiler.expression(key);
    step->runtime = &compiler.runtime();
    step->output = compiler.inlet(compiler.steps(steps));
    compiler.plan().detached = compiler.plan().waits = true;
    compiler.add_service(step);
    return step;
  }
  const Node* key = nullptr;
  const Node* batch = nullptr;
  const Node* stream = nullptr;
  Nodes steps;
};

}  // namespace

void add_ordering(Catalog& catalog) {
  catalog.steps.add<SortDefinition>("sort", "Sorts a list.");
  catalog.steps.add<ResequenceDefinition>("resequence", "Puts messages in order.");
}

}  // namespace caravan
