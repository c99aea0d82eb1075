#include "patterns/fan_out.h"

#include "engine/plan.h"

namespace caravan {

using State = detail::Progress::State;

Exchange FanOut::copy_of(const Exchange& original) {
  Exchange copy = original;
  copy.progress.serial = 0;
  copy.progress.writes = nullptr;
  return copy;
}

void FanOut::describe(OptionTable& table) {
  table.add("aggregationStrategy", strategy_name, "A bean that merges the results.")
      .alias("strategyRef");
  table.add("parallelProcessing", parallel, "Run ten at a time, in no particular order.");
  table.add("stopOnException", stops_on_error, "Start no more after one has failed.");
  table.add("onPrepare", prepare_name, "A processor to run on each copy.");
  table.ignore("executorService parallelAggregate synchronous shareUnitOfWork");
  table.needs_java("aggregationStrategyMethodName aggregationStrategyMethodAllowNull");
}

void FanOut::build(Compiler& compiler) {
  if (!strategy_name.empty())
    strategy = compiler.bean<AggregationStrategy>(strategy_name, "an aggregation strategy");
  if (!prepare_name.empty()) prepare = compiler.bean<Processor>(prepare_name, "a processor");
}

Gathering::Gathering(const FanOut& options, AggregationStrategy* strategy)
    : options_(options), strategy_(strategy == &original_strategy() ? nullptr : strategy) {}

void Gathering::note_failure(const Exchange& result) {
  if (!failure_) {
    failure_ = result.error;
    exhausted_ = result.progress.exhausted;
  }

  stopped_ = stopped_ || options_.stops_on_error || result.error->code() == Code::stopped;
}

void Gathering::add(Exchange& result) {
  if (result.progress.state == State::handled && options_.stops_on_error)
    stopped_ = handled_ = true;
  if (!result.error && strategy_ != nullptr) {
    try {
      if (merged_) {
        strategy_->add(*merged_, result);
      } else {
        strategy_->start(merged_.emplace(result));
      }
    } catch (...) {
      result.fail(Error::current());
    }
  }
  if (result.error) note_failure(result);
}

void Gathering::finish(Exchange& original) {
  if (merged_) {
    strategy_->finish(*merged_);
    for (const char* name :
         {"CamelSplitIndex", "CamelSplitSize", "CamelSplitComplete", "CamelMulticastIndex",
          "CamelMulticastComplete", "CamelCorrelationId"}) {
      merged_->properties.erase(name);
    }
    original.body = std::move(merged_->body);
    original.headers = std::move(merged_->headers);
    original.properties.set_all(merged_->properties);
    original.variables.set_all(merged_->variables);
    original.caught = merged_->caught;
    handled_ = handled_ || merged_->progress.state == State::handled;
  }
  if (handled_) original.progress.state = State::handled;
  if (!failure_) return;
  original.error = failure_;
  original.progress.exhausted = exhausted_;
}

}  // namespace caravan
