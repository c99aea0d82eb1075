#pragma once

#include <memory>
#include <string>

#include "caravan/exchange.h"

// What a program can add to routes. Each of these runs on an event loop, so it must not block, and
// one that several routes use may be called from several threads. It fails a message by throwing.
namespace caravan {

class Processor {
 public:
  virtual ~Processor() = default;
  virtual void process(Exchange& exchange) = 0;
};

class Expression {
 public:
  virtual ~Expression() = default;
  virtual Value evaluate(const Exchange& exchange) const = 0;
  // As a condition. By default null, false, blank text, "false" and empty collections do not hold.
  virtual bool matches(const Exchange& exchange) const;
  // The value, if it is the same for every exchange.
  virtual const Value* constant() const { return nullptr; }
};

class DataFormat {
 public:
  virtual ~DataFormat() = default;
  // Each replaces the exchange's body.
  virtual void marshal(Exchange& exchange) = 0;
  virtual void unmarshal(Exchange& exchange) = 0;
};

// Merges messages, for aggregate, split and multicast. After a crash it is run again on the inputs
// of open groups, so it should keep its state in the group alone.
class AggregationStrategy {
 public:
  virtual ~AggregationStrategy() = default;
  // Turns the first message into the group.
  virtual void start(Exchange& /*first*/) {}
  virtual void add(Exchange& group, const Exchange& next) = 0;
  virtual void finish(Exchange& /*group*/) {}
};

using ExpressionPtr = std::shared_ptr<const Expression>;

}  // namespace caravan
