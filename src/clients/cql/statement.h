#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "clients/cql/query_text.h"
#include "clients/cql/result.h"
#include "io/address.h"

namespace caravan::cql {

enum class Consistency : uint8_t {
  any,
  one,
  two,
  three,
  quorum,
  all,
  local_quorum,
  each_quorum,
  serial,
  local_serial,
  local_one,
};

struct Prepared : Signature {
  std::string query;
  Traits traits;
  // Set when the table's types turn out to have changed: prepare it again, and bind anew.
  mutable bool stale = false;
};

using PreparedPtr = std::shared_ptr<const Prepared>;

// CQL with the values of its variables, which are added in order.
class Statement {
 public:
  // A statement that is not prepared has no types, so it takes only raw values.
  explicit Statement(std::string query);
  explicit Statement(PreparedPtr prepared, std::initializer_list<Value> values = {});

  // Converts to the variable's type, or throws Code::bad_message naming it.
  Statement& add(const Value& value);
  Statement& add_raw(Cell cell);
  // Leaves the column as it is, where null would delete it.
  Statement& add_unset();

  const PreparedPtr& prepared() const { return prepared_; }
  // None unless the whole partition key is bound.
  std::optional<int64_t> token() const;
  size_t bytes() const { return values_.size(); }

  // The query or its id, and the values with their count, as requests hold them.
  void write_name(binary::BigWriter& out) const;
  void write_values(binary::BigWriter& out) const;

 private:
  PreparedPtr prepared_;  // Without an id, if the server has not seen it.
  std::string values_;
  size_t count_ = 0;
};

struct Batch {
  // An unlogged batch is atomic only within one partition.
  enum class Kind : uint8_t { logged, unlogged, counter };
  static constexpr size_t max_statements = 65'535;

  Kind kind = Kind::unlogged;
  std::vector<Statement> statements;
};

// How one request runs.
struct Options {
  Consistency consistency = Consistency::local_quorum;
  Consistency serial_consistency = Consistency::serial;
  // Microseconds. By default Session::execute takes one when it is called, so writes take effect in
  // the order of the calls, however they overlap.
  std::optional<int64_t> timestamp;
  std::optional<int64_t> token;    // Routes it, in place of the bound partition key.
  std::optional<Address> node;     // Only this node may run it.
  std::optional<bool> idempotent;  // In place of what its text suggests.
  int page_size = 5000;
  std::string paging_state;
  Duration timeout = 12s;  // For each attempt. The server's own longest default is 10 s.
};

// Microseconds since 1970, rising strictly within this process.
int64_t next_timestamp();

// The bodies of QUERY or EXECUTE, and of BATCH. `options.timestamp` must be set.
std::string request_body(const Statement& statement, const Options& options);
std::string request_body(const Batch& batch, const Options& options);

}  // namespace caravan::cql
