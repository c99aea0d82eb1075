#pragma once

#include "caravan/cassandra.h"
#include "components/cassandra/client.h"
#include "components/poll_schedule.h"

namespace caravan::cassandra {

// A cassandra: endpoint, once its options are understood.
struct CellEndpoint {
  ClientPtr client;
  Selection fixed;  // What the URI names.
  cql::Options options{.consistency = cql::Consistency::quorum, .timeout = 3s};
  std::shared_ptr<DataFormat> format;
  bool creates_tables = false;
};

// For the parts that the URI leaves open.
struct Extractors {
  ExpressionPtr keyspace;
  ExpressionPtr column_family;
  ExpressionPtr key;
  ExpressionPtr supercolumn;
  ExpressionPtr column;
  ExpressionPtr value;
};

struct PollOptions {
  PollSchedule schedule{.greedy = true};
  int most_messages = 1000;
  int most_keys = 1000;
  std::shared_ptr<PollingStrategy> strategy;
  std::shared_ptr<Polling> polling;
};

StepPtr cell_producer(Compiler& compiler, CellEndpoint endpoint, Extractors extractors,
                      std::shared_ptr<BatchCreator> batch_creator);
ConsumerPtr cell_consumer(Compiler& compiler, CellEndpoint endpoint, PollOptions options);

}  // namespace caravan::cassandra
