#pragma once

#include <optional>
#include <string>
#include <vector>

#include "caravan/exchange.h"

// What a program can add to cassandra: endpoints. Bind each by its interface:
//
//   registry.bind<cassandra::BatchCreator>("lines", std::make_shared<OrderLines>());
//
// They run on an event loop, so they must not block.
namespace caravan::cassandra {

// The producer reads these, and both producer and consumer set them.
inline constexpr std::string_view keyspace_header = "camel-cassandra-keyspace";
inline constexpr std::string_view column_family_header = "camel-cassandra-columnFamily";
inline constexpr std::string_view key_header = "camel-cassandra-key";
inline constexpr std::string_view supercolumn_header = "camel-cassandra-supercolumn";
inline constexpr std::string_view column_header = "camel-cassandra-column";

// For the option batchCreator.
class BatchCreator {
 public:
  virtual ~BatchCreator() = default;
  // One exchange for each cell to store. The endpoint's extractors are applied to each.
  virtual std::vector<Exchange> create(const Exchange& exchange) = 0;
};

// Some cells of a column family. A null part matches any.
struct Selection {
  std::string keyspace;
  std::string column_family;
  Value key;
  Value supercolumn;
  Value column;
};

// For cassandraPollingStrategy: says where to look, and leaves reading and deleting to Caravan.
class PollingStrategy {
 public:
  virtual ~PollingStrategy() = default;
  // Called before each pass over the data, with what the URI names. They are consumed in order.
  virtual std::vector<Selection> select(const Selection& endpoint) = 0;
};

// CQL, and the values of its variables. Tables must be named with their keyspace.
struct Query {
  std::string cql;
  List values;
};

// For cassandraPollingImpl: takes over polling, on tables of any shape.
class Polling {
 public:
  virtual ~Polling() = default;
  // Called for each poll, once the last one's messages have ended. Rows past `most` are not read.
  virtual Query poll(const Selection& endpoint, size_t most) = 0;
  virtual Exchange to_exchange(const Map& row) { return {.body = row}; }
  // What to run once a row's exchange has succeeded. It is repeated after an outage.
  virtual std::optional<Query> on_success(const Map& /*row*/) { return std::nullopt; }
};

}  // namespace caravan::cassandra
