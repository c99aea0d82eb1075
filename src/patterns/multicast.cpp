#include <deque>

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/pipeline.h"
#include "engine/plan.h"
#include "patterns/fan_out.h"

namespace caravan {
namespace {

struct Multicast final : Step {
  Task<> process(Exchange& exchange) override {
    Gathering gathering(options, options.strategy ? options.strategy.get() : &latest_strategy());
    if (options.parallel) {
      std::deque<Exchange> copies;
      Tasks running;
      for (size_t i = 0; i < branches.size(); ++i)
        running.add(run_step(*branches[i], copies.emplace_back(copy_for(exchange, i))));
      co_await running.join();
      for (Exchange& copy : copies) gathering.add(copy);
    } else {
      for (size_t i = 0; i < branches.size() && !gathering.stopped(); ++i) {
        Exchange copy = copy_for(exchange, i);
        co_await run_step(*branches[i], copy);
        gathering.add(copy);
      }
    }
    gathering.finish(exchange);
  }

  Exchange copy_for(const Exchange& original, size_t index) const {
    Exchange copy = FanOut::copy_of(original);
    copy.properties.set(Bytes::fixed("CamelMulticastIndex"), index);
    copy.properties.set(Bytes::fixed("CamelMulticastComplete"), index + 1 == branches.size());
    if (options.prepare) options.prepare->process(copy);
    return copy;
  }

  FanOut options;
  std::vector<StepPtr> branches;
};

struct MulticastDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.steps(branches, "Each step is a branch, and gets its own copy. The last result goes on.");
    options.describe(table);
    table.ignore("streaming");
  }

  StepPtr build(Compiler& compiler) override {
    options.build(compiler);
    auto multicast = std::make_shared<Multicast>();
    multicast->options = options;
    for (const Node* branch : branches) multicast->branches.push_back(compiler.steps({branch}));
    return multicast;
  }

  FanOut options;
  Nodes branches;
};

}  // namespace

void add_multicast(Catalog& catalog) {
  catalog.steps.add<MulticastDefinition>("multicast",
                                         "Sends a copy down each of several branches.");
}

}  // namespace caravan
