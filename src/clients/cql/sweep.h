#pragma once

#include <string>
#include <vector>

#include "clients/cql/interval.h"
#include "clients/cql/page_size.h"
#include "clients/cql/session.h"

namespace caravan::cql {

// Reads part of a table page by page, however many deleted rows lie in the way.
//
// Cassandra fails a read that meets 100,000 tombstones, and a page's size counts only live rows.
// So a range whose read fails is divided, until its parts can be read. Those are kept for the next
// pass. A part is read from its start, so rows may then come twice.
class Sweep {
 public:
  struct Restriction {
    std::string expression;  // A column's identifier, or token(...).
    Interval values;
  };

  // `select` ends before WHERE. The restrictions go from the partition key to the last clustering
  // column.
  Sweep(Session& session, std::string select, std::vector<Restriction> restrictions,
        Consistency consistency, Duration timeout);

  // The next page, which may have no rows. After a failure it may be called again.
  Task<Result> next(size_t most_rows);
  bool at_end() const { return position_ == boxes_.size(); }
  void rewind();

 private:
  using Box = std::vector<Interval>;  // One for each restriction.

  Task<Result> read(size_t most_rows);
  bool divide();

  Session& session_;
  std::string select_;
  std::vector<std::string> expressions_;
  Options options_;
  PageSize page_size_;
  Box whole_;
  std::vector<Box> boxes_;
  size_t position_ = 0;
  Clock::time_point last_whole_ = Clock::now();
  bool timed_out_ = false;
};

}  // namespace caravan::cql
