#pragma once

#include <deque>
#include <exception>
#include <optional>

#include "clients/cql/page_size.h"
#include "clients/cql/table.h"

namespace caravan::cql {

// Reads a whole table in bounded memory, several token ranges at a time, waiting out outages.
// A partition's rows come in their order; partitions come in any.
class TableScan {
 public:
  struct Plan {
    std::string selection = "*";  // What follows SELECT.
    size_t parallelism = 4;
    Options options;  // `page_size` is the most: wide rows get smaller pages.
  };

  // The session must be connected. Reading starts at once.
  TableScan(Session& session, const Table& table, Plan plan);

  // The next page that has rows; none at the end.
  Task<std::optional<Result>> next();

 private:
  // After the first token, up to and including the second.
  using Range = std::pair<int64_t, int64_t>;

  Task<> work();
  Task<> read(std::optional<Range> range);
  Task<Result> read_page(std::optional<Range> range, Options options);

  Session& session_;
  Plan plan_;
  std::string query_;
  PageSize page_size_;
  std::deque<std::optional<Range>> ranges_;  // None is the whole table.
  std::deque<Result> pages_;
  size_t working_ = 0;
  std::exception_ptr failure_;
  Signal added_;
  Signal taken_;
  Tasks workers_;
};

}  // namespace caravan::cql
