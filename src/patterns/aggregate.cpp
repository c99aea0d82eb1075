#include "engine/catalog.h"
#include "engine/compiler.h"
#include "patterns/aggregator.h"
#include "patterns/fan_out.h"
#include "patterns/repository.h"

namespace caravan {
namespace {

struct AggregateDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.expression(key, "The key of a message's group.").alias("correlationExpression");
    table.add("aggregationStrategy", strategy, "The bean that merges a group.")
        .required()
        .alias("strategyRef");
    table.add("completionSize", rules.size, "Complete a group at this many messages.").at_least(0);
    table.add("completionSizeExpression", size, "The same, from each message.");
    table
        .add("completionTimeout", rules.timeout,
             "Complete a group that has had no message for this long.")
        .at_least(0);
    table.add("completionTimeoutExpression", timeout, "The same, from each message.");
    table.add("completionInterval", rules.interval, "Complete all groups this often.").at_least(0);
    table.add("completionPredicate", predicate, "Complete a group when this holds for it.");
    table.add("eagerCheckCompletion", rules.checks_input,
              "Test the predicate on the arriving message instead.");
    table.add("completionFromBatchConsumer", rules.follows_batch,
              "Complete all groups at the end of the source's batch.");
    table.add("completionOnNewCorrelationGroup", rules.completes_on_new_key,
              "Complete all groups when a new key arrives.");
    table.add("forceCompletionOnStop", rules.completes_on_stop,
              "Complete all groups at shutdown, rather than save them.");
    table.add("completeAllOnStop", all_on_stop, "The same.");
    table.add("discardOnCompletionTimeout", rules.discards_on_timeout,
              "Drop a group that times out.");
    table.add("discardOnAggregationFailure", rules.discards_on_failure,
              "Drop a group whose strategy fails.");
    table.add("ignoreInvalidCorrelationKeys", rules.ignores_invalid_keys,
              "Drop a message with an empty key.");
    table.add("closeCorrelationKeyOnCompletion", rules.closed_keys,
              "Refuse the keys of this many completed groups; 0 is all.");
    table.add("parallelProcessing", parallel, "Run ten results at a time, in no particular order.");
    table
        .add("aggregationRepository", store,
             "Where open groups are saved, if not in the data directory.")
        .alias("aggregationRepositoryRef");
    table.steps(steps, "What happens to each completed group.");
    table.ignore(
        "completionTimeoutCheckerInterval executorService timeoutCheckerExecutorService "
        "optimisticLocking optimisticLockingSyncRetry optimisticLockRetryPolicy");
    table.needs_java(
        "aggregationStrategyMethodName aggregationStrategyMethodAllowNull aggregateController");
  }

  StepPtr build(Compiler& compiler) override {
    rules.key = compiler.expression(key);
    rules.strategy = compiler.bean<AggregationStrategy>(strategy, "an aggregation strategy");
    rules.size_expression = compiler.expression(size);
    rules.timeout_expression = compiler.expression(timeout);
    rules.predicate = compiler.predicate(predicate);
    rules.completes_on_stop = rules.completes_on_stop || all_on_stop;
    const bool times_out = rules.timeout > 0ms || timeout != nullptr;
    if (times_out && rules.interval > 0ms) {
      compiler.report(Error(Code::bad_config,
                            "aggregate takes completionTimeout or completionInterval, not both"));
    }
    if (!times_out && rules.interval == 0ms && rules.size == 0 && size == nullptr &&
        predicate == nullptr && !rules.follows_batch && !rules.completes_on_new_key) {
      compiler.report(Error(Code::bad_config, "aggregate needs a rule that completes a group")
                          .hint("set completionSize, completionTimeout, completionInterval or "
                                "completionPredicate"));
    }

    const auto output = compiler.inlet(compiler.steps(steps));
    if (parallel) output->set_concurrency(FanOut::parallel_copies);
    rules.state_name = state_name(compiler, output->name());
    Plan& plan = compiler.plan();
    plan.detached = plan.waits = true;
    plan.uses.push_back(output->name());
    auto aggregator = std::make_shared<Aggregator>(rules, compiler.runtime(), output,
                                                   repository(compiler, store));
    compiler.add_service(aggregator);
    return aggregator;
  }

  AggregateRules rules;
  const Node* key = nullptr;
  const Node* size = nullptr;
  const Node* timeout = nullptr;
  const Node* predicate = nullptr;
  std::string strategy;
  std::string store;
  bool all_on_stop = false;
  bool parallel = false;
  Nodes steps;
};

struct LocalRepositoryBean final : BeanDefinition {
  void describe(OptionTable& table) override {
    table.ignore(
        "0 1 2 cacheSize fileStore maxFileStoreSize dropOldestFileStore repositoryName "
        "persistentFileName");
  }
  std::any build(Compiler& compiler) override { return repository(compiler, ""); }
};

}  // namespace

void add_aggregate(Catalog& catalog) {
  catalog.steps.add<AggregateDefinition>(
      "aggregate", "Merges messages into groups. Open groups survive a crash.");
  for (const char* name : {"MemoryAggregationRepository", "LevelDBAggregationRepository",
                           "FileIdempotentRepository"}) {
    catalog.beans.add<LocalRepositoryBean>(name, "State in the data directory.");
  }
}

}  // namespace caravan
