#pragma once

#include <deque>
#include <map>
#include <optional>
#include <unordered_set>

#include "components/cassandra/cells.h"
#include "components/cassandra/family.h"

namespace caravan::cassandra {

// A message that a poll has found, and the statement that consumes it.
struct Found {
  Exchange exchange;
  std::function<Task<>()> remove;
  std::string identity;  // Of this version of the cell.
};

// Finds the cells that an endpoint consumes, in pass after pass over them. A poll goes on where
// the last one stopped, and no cell is given twice unless it is released.
class CellReader {
 public:
  CellReader(CellEndpoint endpoint, PollOptions options);

  Task<> check();
  Task<std::vector<Found>> poll();
  // The cell was deleted, or is to be found again.
  void release(std::string identity) { released_.push_back(std::move(identity)); }

 private:
  struct Source {
    Selection cells;
    std::shared_ptr<const Family> family;
    cql::Sweep sweep;
  };
  using SourcePtr = std::shared_ptr<Source>;

  Task<SourcePtr> open(const Selection& cells);
  Task<> begin_pass();
  Task<> read_page(size_t most);
  Found found_in(const Source& source, const std::shared_ptr<const cql::Result>& page, size_t row);
  Task<> remove(std::shared_ptr<const Family> family, std::shared_ptr<const cql::Result> page,
                size_t row);

  CellEndpoint endpoint_;
  PollOptions options_;
  Families families_;
  std::map<std::string, SourcePtr>
      sources_;  // Of the last pass; they remember where tombstones are.
  std::deque<SourcePtr> ahead_;
  std::deque<Found> waiting_;  // Read, but beyond the last poll's limits.
  std::unordered_set<std::string> given_;
  std::vector<std::string> released_;
};

}  // namespace caravan::cassandra
