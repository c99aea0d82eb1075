#include "clients/cql/sweep.h"

#include "clients/cql/refusal.h"

namespace caravan::cql {
namespace {

// Compaction removes tombstones, after which the parts only cost reads.
constexpr auto keep_parts_for = 1h;
constexpr size_t max_boxes = 100'000;

}  // namespace

Sweep::Sweep(Session& session, std::string select, std::vector<Restriction> restrictions,
             Consistency consistency, Duration timeout)
    : session_(session),
      select_(std::move(select)),
      options_{.consistency = consistency, .timeout = timeout} {
  for (Restriction& restriction : restrictions) {
    expressions_.push_back(std::move(restriction.expression));
    whole_.push_back(std::move(restriction.values));
  }
  boxes_ = {whole_};
}

void Sweep::rewind() {
  position_ = 0;
  options_.paging_state.clear();
  if (Clock::now() - last_whole_ < keep_parts_for) return;
  boxes_ = {whole_};
  last_whole_ = Clock::now();
}

Task<Result> Sweep::next(size_t most_rows) {
  for (;;) {
    try {
      Result page = co_await read(most_rows);
      timed_out_ = false;
      page_size_.learn(page);
      options_.paging_state = page.paging_state();
      if (page.paging_state().empty()) ++position_;
      co_return page;
    } catch (const Error& failure) {
      // If a part times out as the whole did, the server is the cause.
      const bool too_slow = is_read_timeout(failure) && !std::exchange(timed_out_, true);
      if (!(too_slow || is_read_failure(failure)) || !divide()) throw;
    }
  }
}

Task<Result> Sweep::read(size_t most_rows) {
  std::string query = select_;
  std::vector<std::string> bounds;
  const auto restrict = [&](size_t i, std::string_view sign,
                            const std::optional<std::string>& cell) {
    if (!cell) return;
    query.append(bounds.empty() ? " WHERE " : " AND ").append(expressions_[i]).append(sign);
    bounds.push_back(*cell);
  };
  for (size_t i = 0; i < expressions_.size(); ++i) {
    const Interval& values = boxes_[position_][i];
    restrict(i, values.is_single() ? " = ?" : " >= ?", values.low());
    restrict(i, " < ?", values.high());
  }
  Statement select(co_await session_.prepare(query + " ALLOW FILTERING"));
  for (const std::string& bound : bounds) select.add_raw(bound);
  options_.page_size = page_size_.rows(most_rows);
  co_return co_await session_.execute(select, options_);
}

// A column's bounds narrow a read only when all the columns before it have a single value.
bool Sweep::divide() {
  const Box box = boxes_[position_];
  for (size_t i = 0; i < box.size() && boxes_.size() < max_boxes; ++i) {
    if (box[i].is_single()) continue;
    std::vector<Box> parts;
    for (Interval& part : box[i].divide()) parts.emplace_back(box)[i] = std::move(part);
    if (parts.empty()) return false;
    const auto place = boxes_.erase(boxes_.begin() + static_cast<ptrdiff_t>(position_));
    boxes_.insert(place, parts.begin(), parts.end());
    options_.paging_state.clear();
    return true;
  }
  return false;
}

}  // namespace caravan::cql
