#include "clients/cql/scan.h"

#include <algorithm>

namespace caravan::cql {

TableScan::TableScan(Session& session, const Table& table, Plan plan)
    : session_(session),
      plan_(std::move(plan)),
      query_("SELECT " + plan_.selection + " FROM " + table.identifier()) {
  // Cut at each node's tokens, so that a range has one set of replicas, and evenly besides.
  std::vector<int64_t> cuts;
  for (const NodeInfo& node : session.nodes())
    cuts.insert(cuts.end(), node.tokens.begin(), node.tokens.end());
  if (cuts.empty()) {
    ranges_.emplace_back();
  } else {
    const std::string token = table.token_expression();
    query_ += " WHERE " + token + " > ? AND " + token + " <= ?";
    const uint64_t parts = 8 * plan_.parallelism;
    for (uint64_t i = 0; i < parts; ++i)
      cuts.push_back(static_cast<int64_t>(UINT64_MAX / parts * i + INT64_MIN));
    cuts.push_back(INT64_MAX);
    std::ranges::sort(cuts);
    for (size_t i = 1; i < cuts.size(); ++i) {
      if (cuts[i - 1] < cuts[i]) ranges_.emplace_back(Range{cuts[i - 1], cuts[i]});
    }
    // Neighbours share replicas, so reading in order would load one node at a time.
    for (size_t i = 1; i < ranges_.size(); ++i)
      std::swap(ranges_[i], ranges_[random_number() % (i + 1)]);
  }
  for (size_t i = 0; i < plan_.parallelism; ++i) workers_.add(work());
}

Task<std::optional<Result>> TableScan::next() {
  while (pages_.empty() && working_ > 0 && !failure_) co_await added_.wait();
  if (failure_) std::rethrow_exception(failure_);
  if (pages_.empty()) co_return std::nullopt;
  Result page = std::move(pages_.front());
  pages_.pop_front();
  taken_.wake_all();
  co_return page;
}

Task<> TableScan::work() {
  ++working_;
  try {
    while (!ranges_.empty() && !failure_) {
      const std::optional<Range> range = ranges_.front();
      ranges_.pop_front();
      co_await read(range);
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
  --working_;
  added_.wake_all();
}

Task<> TableScan::read(std::optional<Range> range) {
  Options options = plan_.options;
  if (range) options.token = range->second;
  do {
    while (pages_.size() >= plan_.parallelism) co_await taken_.wait();
    options.page_size = page_size_.rows(plan_.options.page_size);
    Result page = co_await through_outages("cql", [&] { return read_page(range, options); });
    options.paging_state = page.paging_state();
    if (page.size() == 0) continue;
    page_size_.learn(page);
    pages_.push_back(std::move(page));
    added_.wake_all();
  } while (!options.paging_state.empty());
}

Task<Result> TableScan::read_page(std::optional<Range> range, Options options) {
  Statement select(co_await session_.prepare(query_));
  if (range) select.add(range->first).add(range->second);
  co_return co_await session_.execute(select, std::move(options));
}

}  // namespace caravan::cql
