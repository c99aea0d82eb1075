#include <deque>
#include <unordered_map>

#include "base/error.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plan.h"
#include "io/timer.h"

namespace caravan {
namespace {

struct Throttle final : Step {
  // Each message is given its time at once, so those that wait keep their order.
  Task<> process(Exchange& exchange) override {
    const int64_t most = limit->evaluate(exchange).to_integer();
    if (most < 1)
      throw error(Code::bad_message, "a throttle must allow at least one message, not {}", most);
    const auto now = Clock::now();
    if (now >= next_cleaning) {
      std::erase_if(passes, [&](const auto& entry) { return entry.second.back() + period <= now; });
      next_cleaning = now + period;
    }
    auto& times = passes[key ? key->evaluate(exchange).to_string() : ""];
    while (!times.empty() && times.front() + period <= now) times.pop_front();
    const auto due = std::ssize(times) < most ? now : times[times.size() - most] + period;
    if (due > now && rejects) {
      throw error(Code::bad_message, "Exceeded the max throttle rate of {} within {}ms", most,
                  period.count())
          .as("org.apache.camel.processor.ThrottlerRejectedExecutionException");
    }
    times.push_back(due);
    return due > now ? sleep(due - now) : Task<>();
  }

  ExpressionPtr limit;
  ExpressionPtr key;
  Duration period = 1s;
  bool rejects = false;
  std::unordered_map<std::string, std::deque<Clock::time_point>> passes;
  Clock::time_point next_cleaning;
};

struct ThrottleDefinition final : StepDefinition {
  enum class Mode : uint8_t { total };

  void describe(OptionTable& table) override {
    table.expression(limit, "How many messages may pass in a period.");
    table.add("timePeriodMillis", step->period, "The period.").at_least(1);
    table.add("correlationExpression", key, "Count separately for each value of this.");
    table.add("rejectExecution", step->rejects,
              "Fail a message that is over the limit, rather than wait.");
    table.add("mode", mode, {"TotalRequests"},
              "To limit concurrent requests, use concurrentConsumers.");
    table.ignore("asyncDelayed callerRunsWhenRejected executorService");
  }
  StepPtr build(Compiler& compiler) override {
    step->limit = compiler.expression(limit);
    step->key = compiler.expression(key);
    compiler.plan().waits = true;
    compiler.plan().obstacle = "a throttle paces it";
    return step;
  }

  std::shared_ptr<Throttle> step = std::make_shared<Throttle>();
  const Node* limit = nullptr;
  const Node* key = nullptr;
  Mode mode = Mode::total;
};

}  // namespace

void add_throttle(Catalog& catalog) {
  catalog.steps.add<ThrottleDefinition>("throttle", "Limits the rate of messages.");
}

}  // namespace caravan
