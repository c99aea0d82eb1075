#pragma once

#include <optional>
#include <string>

#include "engine/compiler.h"

namespace caravan {

// What split and multicast have in common: copies go out, and their results come back as one.
struct FanOut {
  // How many run at once under parallelProcessing, as in Camel's default pool.
  static constexpr size_t parallel_copies = 10;

  // A copy of `original` that runs on its own and has its own id.
  static Exchange copy_of(const Exchange& original);

  void describe(OptionTable& table);
  void build(Compiler& compiler);

  std::shared_ptr<AggregationStrategy> strategy;
  std::shared_ptr<Processor> prepare;
  bool parallel = false;
  bool stops_on_error = false;
  std::string strategy_name;
  std::string prepare_name;
};

// Gathers the results of the copies, in their order.
class Gathering {
 public:
  // With no strategy, only failures are gathered.
  Gathering(const FanOut& options, AggregationStrategy* strategy);

  void add(Exchange& result);
  // No more copies should start.
  bool stopped() const { return stopped_; }
  // Gives `original` the merged result and the first failure.
  void finish(Exchange& original);

 private:
  void note_failure(const Exchange& result);

  const FanOut& options_;
  AggregationStrategy* strategy_;
  std::optional<Exchange> merged_;
  std::shared_ptr<const Error> failure_;
  bool exhausted_ = false;
  bool stopped_ = false;
  bool handled_ = false;
};

// If `part` is an item from a strategy that lists whole messages, makes `part` that message.
void open_listed_message(Exchange& part);

// Keeps the last result.
AggregationStrategy& latest_strategy();
// Keeps the first message; in a fan-out, the original.
AggregationStrategy& original_strategy();

}  // namespace caravan
