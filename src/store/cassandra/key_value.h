#pragma once

#include <memory>
#include <string>

#include "clients/cql/session.h"
#include "store/key_value.h"

// Key-value state in Cassandra. Unlike the local kind, it belongs to its session's loop. Outages
// are waited out.
namespace caravan::store {

struct CassandraPlace {
  std::string table;  // In the session's keyspace. It is created if missing.
  std::string name;   // Tells this state from others in the table.
  cql::Consistency reads = cql::Consistency::quorum;
  cql::Consistency writes = cql::Consistency::quorum;
  int ttl_seconds = 0;  // 0 keeps entries for good.
};

class CassandraKeyValue : public KeyValue {
 public:
  // Makes the table ready. The first use does so too.
  virtual Task<> open() = 0;
  // Cancels the writes that are under way.
  virtual void close() {}
};

// State with one owner: the process that opened it last. Every write is conditional on that, so an
// earlier owner's writes fail with Code::denied. A write holds at most 65,534 changes, and no more
// bytes than the server allows in one mutation. The empty key is reserved.
std::unique_ptr<CassandraKeyValue> owned_key_value(cql::Session& session, CassandraPlace place);

// Idempotent keys, which any number of processes share, in the table layout of Camel's
// CassandraIdempotentRepository. It keeps no values, and cannot be scanned.
std::unique_ptr<CassandraKeyValue> shared_keys(cql::Session& session, CassandraPlace place);

}  // namespace caravan::store
