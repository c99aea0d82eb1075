#pragma once

#include "components/cassandra/client.h"
#include "components/poll_schedule.h"

namespace caravan::cassandra {

// A cql: endpoint, once its options are understood.
struct CqlEndpoint {
  // The rows of all pages as a body, by resultSetConversionStrategy.
  Task<Value> run(const cql::Statement& statement, std::optional<int64_t> timestamp = {}) const;

  ClientPtr client;
  std::string query;
  bool prepares = true;
  cql::Options options;
  size_t most_rows = SIZE_MAX;
  bool gives_one_row = false;
};

struct ScanOptions {
  std::string table;
  std::vector<std::string> columns;
  int parallelism = 4;
};

StepPtr cql_producer(Compiler& compiler, CqlEndpoint endpoint);
ConsumerPtr cql_consumer(Compiler& compiler, CqlEndpoint endpoint, PollSchedule schedule);
ConsumerPtr scan_consumer(Compiler& compiler, CqlEndpoint endpoint, ScanOptions options);

}  // namespace caravan::cassandra
