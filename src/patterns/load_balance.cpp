#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/error_handler.h"
#include "engine/pipeline.h"
#include "engine/plan.h"

namespace caravan {
namespace {

// Chooses one branch: by turn or by chance, in proportion to the weights, or by a key.
struct Balancer final : Step {
  Task<> process(Exchange& exchange) override {
    return branches[choose(exchange)]->process(exchange);
  }
  bool ends_with_write() const override { return true; }

  size_t choose(const Exchange& exchange) {
    if (key) return TextHash{}(key->evaluate(exchange).to_bytes()) % branches.size();
    if (std::ranges::all_of(left, [](int64_t share) { return share == 0; })) {
      left = weights;
      next = 0;
    }
    if (by_chance) {
      auto drawn = static_cast<int64_t>(
          random_number() % std::accumulate(weights.begin(), weights.end(), uint64_t{0}));
      size_t index = 0;
      while ((drawn -= weights[index]) >= 0) ++index;
      return index;
    }
    while (left[next % left.size()] == 0) ++next;
    --left[next % left.size()];
    return next++ % left.size();
  }

  std::vector<StepPtr> branches;
  ExpressionPtr key;
  bool by_chance = false;
  std::vector<int64_t> weights;
  std::vector<int64_t> left;
  size_t next = 0;
};

struct Failover final : Step {
  Task<> process(Exchange& exchange) override {
    const Exchange original = exchange;
    size_t index = sticky ? last_good : rotates ? next++ % branches.size() : 0;
    for (size_t attempts = 0;; ++attempts) {
      exchange.progress.guarded = true;
      co_await run_step(*branches[index], exchange);
      exchange.progress.guarded = original.progress.guarded;
      if (!exchange.error) last_good = index;
      // Unless a limit is set, each branch is tried once.
      const bool wraps = rotates || sticky;
      const size_t most = limit >= 0 ? limit : branches.size() - 1;
      if (!exchange.error || !fails_over(*exchange.error) || attempts == most ||
          (!wraps && index + 1 == branches.size()))
        co_return;
      index = (index + 1) % branches.size();
      next = index + 1;
      exchange = original;
    }
  }

  bool fails_over(const Error& failure) const {
    return failure.code() != Code::stopped && (classes.empty() || is_any_of(failure, classes));
  }

  std::vector<StepPtr> branches;
  std::vector<std::string> classes;
  bool rotates = false;
  bool sticky = false;
  int limit = -1;
  size_t next = 0;
  size_t last_good = 0;
};

struct PolicyDefinition final : Definition {
  void describe(OptionTable& table) override {
    if (kind == "sticky")
      table.expression(key, "Equal values take the same branch.").alias("correlationExpression");
    if (kind == "weighted") {
      table.add("distributionRatio", ratio, "A weight for each branch.").required();
      table.add("distributionRatioDelimiter", delimiter, "What separates them.");
    }
    if (kind == "weighted" || kind == "failover")
      table.add("roundRobin", failover->rotates, "Take turns.");
    if (kind == "failover") {
      table.add("exception", failover->classes, "Fail over only for these Java classes.");
      table.add("sticky", failover->sticky, "Begin with the branch that last succeeded.");
      table.add("maximumFailoverAttempts", failover->limit, "How many further branches to try.");
      table.ignore("inheritErrorHandler");
    }
  }

  std::string kind;
  const Node* key = nullptr;
  std::string ratio;
  std::string delimiter = ",";
  std::shared_ptr<Failover> failover = std::make_shared<Failover>();
};

struct LoadBalanceDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("roundRobinLoadBalancer", policies, "By turn.").alias("roundRobin");
    table.add("randomLoadBalancer", policies, "By chance.").alias("random");
    table
        .add("weightedLoadBalancer", policies,
             "By distributionRatio; by chance unless it has roundRobin.")
        .alias("weighted");
    table.add("stickyLoadBalancer", policies, "By correlationExpression.").alias("sticky");
    table
        .add("failoverLoadBalancer", policies,
             "The first that succeeds; it takes exception, roundRobin, sticky and "
             "maximumFailoverAttempts.")
        .alias("failover");
    table.add("topicLoadBalancer", policies, "All of them.").alias("topic");
    table.steps(steps, "Each step is a branch.");
    table.ignore("inheritErrorHandler");
    table.needs_java("customLoadBalancer");
  }

  StepPtr build(Compiler& compiler) override {
    if (policies.size() != 1 || steps.empty())
      throw Error(Code::bad_config, "loadBalance needs one kind of balancer, and steps");
    PolicyDefinition policy;
    policy.kind = policies.front()->name.substr(0, policies.front()->name.find("LoadBalancer"));
    compiler.bind(policy, *policies.front());
    if (policy.kind == "topic") {
      Node all{.name = "multicast", .location = compiler.node().location};
      all.add("aggregationStrategy", "#class:UseOriginalAggregationStrategy");
      for (const Node* step : steps) all.children.push_back(*step);
      return compiler.steps({&all});
    }
    if (policy.kind == "failover") {
      for (const Node* step : steps)
        policy.failover->branches.push_back(compiler.unhandled_steps({step}));
      compiler.plan().obstacle = "a failure chooses the next endpoint";
      return policy.failover;
    }

    auto balancer = std::make_shared<Balancer>();
    for (const Node* step : steps) balancer->branches.push_back(compiler.steps({step}));
    compiler.plan().branches = true;
    balancer->key = compiler.expression(policy.key);
    balancer->by_chance =
        policy.kind == "random" || (policy.kind == "weighted" && !policy.failover->rotates);
    for (const std::string_view weight :
         split(policy.ratio, policy.delimiter.empty() ? ',' : policy.delimiter[0])) {
      balancer->weights.push_back(parse_integer(trim(weight)).value_or(-1));
    }
    if (policy.kind != "weighted") balancer->weights.assign(steps.size(), 1);
    if (balancer->weights.size() != steps.size() || std::ranges::min(balancer->weights) < 0 ||
        std::ranges::max(balancer->weights) == 0) {
      throw error(Code::bad_config,
                  "distributionRatio needs a whole number for each of the {} branches",
                  steps.size());
    }
    return balancer;
  }

  Nodes policies;
  Nodes steps;
};

}  // namespace

void add_load_balance(Catalog& catalog) {
  catalog.steps.add<LoadBalanceDefinition>("loadBalance",
                                           "Sends each message down one of its branches.");
}

}  // namespace caravan
