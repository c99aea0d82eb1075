#include "cdc/reader.h"

#include <algorithm>

#include "base/error.h"
#include "clients/cql/calendar.h"
#include "flow/finished_prefix.h"
#include "io/timer.h"

namespace caravan::cdc {
namespace {

constexpr int64_t second = 1'000'000;
constexpr int64_t first_width = 60 * second;
constexpr int64_t most_width = 365 * 86'400 * second;
constexpr double most_growth = 16;
constexpr size_t wanted_page_bytes = size_t{512} << 10;
constexpr size_t most_open_groups = 65'536;

Task<> wait_until_left(std::vector<Task<>> tasks, size_t left) {
  std::exception_ptr failure;
  size_t running = tasks.size();
  Signal ended;
  const auto watch = [&](Task<> task) -> Task<> {
    try {
      co_await task;
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
    --running;
    ended.wake_all();
  };
  std::vector<Task<>> watchers;
  for (Task<>& task : tasks) watchers.push_back(watch(std::move(task)));
  while (running > left && !failure) co_await ended.wait();
  watchers.clear();
  if (failure) std::rethrow_exception(failure);
}

int64_t parse_instant(std::string_view text, std::string_view choices) {
  if (equals_ignoring_case(text, "now")) return epoch_microseconds();
  const auto milliseconds = cql::parse_timestamp(text);
  constexpr int64_t year_5000 = 95'617'584'000'000;  // A timeuuid reaches little further.
  if (milliseconds && *milliseconds >= 0 && *milliseconds < year_5000) return *milliseconds * 1000;
  throw error(Code::bad_config, "'{}' is not {} or a time", printable(text), choices)
      .hint("write a time as 2026-05-17T09:30:00Z");
}

}  // namespace

Task<> all_of(std::vector<Task<>> tasks) { return wait_until_left(std::move(tasks), 0); }

Task<> first_of(Task<> one, Task<> other) {
  std::vector<Task<>> tasks;
  tasks.push_back(std::move(one));
  tasks.push_back(std::move(other));
  return wait_until_left(std::move(tasks), 1);
}

std::string format_instant(int64_t microseconds) {
  constexpr int64_t day = 86'400 * second;
  return fmt::format("{}T{}Z", cql::format_date(microseconds / day),
                     cql::format_time(microseconds % day * 1000).substr(0, 12));
}

void ReaderOptions::set_span(std::string_view start, std::string_view end) {
  if (!equals_ignoring_case(start, "earliest")) from = parse_instant(start, "earliest, now");
  if (!end.empty()) until = parse_instant(end, "now");
}

// One attempt to go on from the position. Acks of an earlier one count for nothing.
struct Reader::Pass {
  FinishedPrefix<Position> open;
  Outcome outcome = Outcome::done;
  std::optional<Error> error;
  Signal moved;
  Signal failed;
};

Reader::Reader(Log& log, ReaderOptions options) : log_(log), options_(std::move(options)) {}
Reader::~Reader() = default;

std::string Reader::state_key() const {
  return fmt::format("cdc/1/{}/{}/{}/", options_.name, log_.table()->str(), log_.table()->id);
}

Duration Reader::lag() const {
  return Duration(std::max<int64_t>(0, epoch_microseconds() - reached_.from) / 1000);
}

int64_t Reader::oldest_kept() const {
  return log_.ttl() == 0 ? 0 : epoch_microseconds() - log_.ttl() * second;
}

void Reader::check_for_loss(int64_t from) {
  if (!expects_all_ || from >= oldest_kept()) return;
  const Error loss =
      error(Code::corrupt, "the changes of {} from {} to {} left the log before they were read",
            printable(log_.table()->str()), format_instant(from), format_instant(oldest_kept()));
  if (!options_.skips_lost)
    throw loss.hint("to go on without them, give --skip-lost, or skipLost=true in a route");
  log::warn("cdc", "{}", loss.message());
  expects_all_ = false;
}

Task<> Reader::find_position(bool takes_snapshot) {
  std::optional<std::string> stored;
  if (options_.checkpoints) stored = co_await options_.checkpoints->get(state_key() + "position");
  if (stored) {
    const Value position = Value::from_json(Bytes(*stored));
    saved_ = reached_ = {position["from"].to_integer(), position["to"].to_integer(),
                         static_cast<size_t>(position["groups"].to_integer()),
                         position["snapshot"].to_bool()};
  } else if (takes_snapshot) {
    reached_ = {.from = epoch_microseconds() - options_.confidence.count() * 1000,
                .needs_snapshot = true};
  } else {
    reached_ = {.from = options_.from.value_or(oldest_kept())};
    expects_all_ = options_.from.has_value();
  }
  check_for_loss(reached_.from);
  // A start at the very end of the log would be out of date at once, so it is not saved.
  if (!stored && !expects_all_) saved_ = reached_;
  co_await save();
}

Task<> Reader::save() {
  if (!options_.checkpoints || saved_ == reached_ || reached_ == Position()) co_return;
  const Position position = reached_;
  const Value text = Map{{"from", position.from},
                         {"to", position.to},
                         {"groups", position.groups},
                         {"snapshot", position.needs_snapshot}};
  co_await options_.checkpoints->put(state_key() + "position", text.to_json().str());
  saved_ = position;
}

Task<> Reader::keep_saving() {
  for (;;) {
    co_await sleep(250ms);
    co_await save();
  }
}

Ack Reader::open(Position position) {
  return Ack([this, weak = std::weak_ptr(pass_), number = pass_->open.open(position)](
                 Outcome outcome, const Error* failure) {
    const auto pass = weak.lock();
    if (!pass) return;
    if (outcome == Outcome::done) {
      reached_ = pass->open.finish(number).value_or(reached_);
      pass->moved.wake_all();
    } else if (pass->outcome != Outcome::reject) {
      pass->outcome = outcome;
      if (failure != nullptr) pass->error = *failure;
      pass->failed.wake_all();
    }
  });
}

Task<> Reader::settle(size_t most_open) {
  while (pass_->open.size() > most_open) {
    if (!co_await wait_for(pass_->moved, 100ms) && starved) starved();
  }
}

Task<> Reader::run(Handler handler, Snapshot snapshot) {
  handler_ = std::move(handler);
  co_await find_position(snapshot != nullptr);
  const auto until_refused = [this]() -> Task<> {
    while (pass_->outcome == Outcome::done) co_await pass_->failed.wait();
    // If the reading itself failed, which also drops acks, its error must come first.
    co_await sleep(100ms);
  };
  for (Backoff backoff(1s, 30s);; co_await sleep(backoff.next())) {
    pass_ = std::make_shared<Pass>();
    co_await first_of(first_of(follow(snapshot), until_refused()), keep_saving());
    co_await save();
    if (pass_->outcome == Outcome::done) co_return;
    const Error failure = pass_->error.value_or(Error(Code::stopped, "a change was not handled"));
    if (pass_->outcome == Outcome::reject) throw failure;
    log::warn("cdc", "reading {} again from {}: {}", log_.table()->str(),
              format_instant(reached_.from), failure.message());
  }
}

Task<> Reader::follow(const Snapshot& snapshot) {
  if (reached_.needs_snapshot && snapshot) {
    co_await snapshot(reached_.from, open({.from = reached_.from}));
    co_await settle(0);
  }
  const Duration pause = std::clamp<Duration>(options_.confidence / 8, 100ms, 5s);
  const int64_t until = options_.until.value_or(INT64_MAX);
  Position window = reached_;
  std::optional<int64_t> generation;
  for (int64_t width = first_width; window.from < until;) {
    // The clock is read before the generations, so that none that begins earlier is missed.
    const int64_t safe = epoch_microseconds() - options_.confidence.count() * 1000;
    const auto starts = co_await cql::through_outages("cdc", [&] { return log_.generations(); });
    check_for_loss(window.from);
    if (window.from < starts.front()) window = {.from = starts.front()};
    const auto next = std::ranges::upper_bound(starts, window.from);
    if (window.groups == 0) {
      window.to = std::min({window.from + width, safe, until});
      if (next != starts.end()) window.to = std::min(window.to, *next);
    }
    if (window.to <= window.from) {
      co_await sleep(pause);
      continue;
    }
    if (generation != *(next - 1)) {
      co_await settle(0);  // A key moves to another stream, so the old ones must be finished.
      generation = *(next - 1);
      groups_ = co_await cql::through_outages("cdc", [&] { return log_.streams(*(next - 1)); });
    }

    const uint64_t before = changes_;
    std::vector<Task<>> workers;
    for (size_t i = 0; i < std::min(options_.queries, groups_.size()); ++i)
      workers.push_back(read_groups(window));
    co_await all_of(std::move(workers));
    open({.from = window.to}).done();

    // Wide windows save queries, and narrow ones save work after a crash.
    const double wanted = std::max(200'000.0, 1000.0 * static_cast<double>(groups_.size()));
    const double growth = wanted / static_cast<double>(changes_ - before + 1);
    if (growth < 1 || window.to - window.from >= width) {
      const double wider = static_cast<double>(width) * std::min(growth, most_growth);
      width = std::clamp(static_cast<int64_t>(wider), second, most_width);
    }
    window = {.from = window.to};
    if (window.from == safe) {
      expects_all_ = true;
      co_await sleep(pause);
    }
  }
  co_await settle(0);
}

Task<> Reader::read_groups(Position& window) {
  for (;;) {
    co_await settle(most_open_groups);
    if (window.groups >= groups_.size()) co_return;
    const Log::Group& group = groups_[window.groups++];
    co_await read_group(group, window, open(window));
  }
}

Task<> Reader::read_group(const Log::Group& group, Position window, Ack ack) {
  cql::Options options{.consistency = options_.consistency};
  std::vector<Change> changes;
  do {
    options.page_size = page_size_;
    cql::Result rows = co_await cql::through_outages(
        "cdc", [&] { return log_.read(group, window.from, window.to, options); });
    check_for_loss(window.from);
    options.paging_state = rows.paging_state();
    if (const size_t count = rows.size(); count > 0) {
      page_size_ =
          static_cast<int>(std::clamp<size_t>(wanted_page_bytes * count / rows.bytes(), 1, 5000));
      if (!layout_ || layout_->columns != rows.columns()) {
        co_await cql::through_outages("cdc", [&] { return log_.describe(); });
        layout_ = std::make_shared<Layout>(log_.table(), rows);
      }
      const auto page = std::make_shared<const Page>(Page{std::move(rows), layout_});
      changes.reserve(changes.size() + count);
      for (size_t row = 0; row < count; ++row) changes.emplace_back(page, row);
    }
    // A batch that goes on in the next page waits for it.
    auto whole = changes.end();
    while (!options.paging_state.empty() && whole != changes.begin() && !(whole - 1)->ends_batch())
      --whole;
    std::vector<Change> rest(whole, changes.end());
    changes.erase(whole, changes.end());
    changes_ += changes.size();
    std::swap(changes, rest);
    if (!rest.empty()) co_await handler_(std::move(rest), ack.share());
  } while (!options.paging_state.empty());
  ack.done();
}

}  // namespace caravan::cdc
