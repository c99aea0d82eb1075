#pragma once

#include <functional>

#include "cdc/log.h"
#include "flow/ack.h"
#include "store/key_value.h"

namespace caravan::cdc {

struct ReaderOptions {
  // Sets `from` and `until` from a user's words. Throws Code::bad_config.
  void set_span(std::string_view start, std::string_view end);

  std::optional<int64_t> from;   // Microseconds. Without a checkpoint; by default the earliest.
  std::optional<int64_t> until;  // By default it never ends.
  // Changes younger than this are not read yet, as older ones may still land among them.
  Duration confidence = 30s;
  size_t queries = 8;  // In flight at once.
  bool skips_lost = false;
  cql::Consistency consistency = cql::Consistency::quorum;
  store::KeyValue* checkpoints = nullptr;
  std::string name;  // Tells this reader's checkpoint from others of the same table.
};

// Follows one table's log. It reads a window of time from every stream of a generation, then the
// next window. Its position moves only over what has been acknowledged.
class Reader {
 public:
  // Gets whole batches. Calls for different streams overlap; those for one stream come in order,
  // each after the last has returned. `retry` makes the reader go back to its position, and
  // `reject` makes run() throw the ack's error.
  using Handler = std::function<Task<>(std::vector<Change> changes, Ack ack)>;
  // Passes on the table as it is. The log is then read from `time`.
  using Snapshot = std::function<Task<>(int64_t time, Ack ack)>;

  // `log` must be open.
  Reader(Log& log, ReaderOptions options);
  ~Reader();

  // Waits out outages. Throws Code::corrupt if changes have expired before they were read.
  Task<> run(Handler handler, Snapshot snapshot = {});
  // Saves the position now. For after run() has been cancelled.
  Task<> save();

  // The prefix of this reader's keys among the checkpoints.
  std::string state_key() const;
  uint64_t changes() const { return changes_; }
  // How far the position is behind the clock.
  Duration lag() const;

  std::function<void()> starved;  // Called when it cannot go on until acks are settled.

 private:
  // All before `from` is done, and so are the first `groups` of the window [from, to).
  struct Position {
    friend bool operator==(const Position&, const Position&) = default;

    int64_t from = 0;
    int64_t to = 0;
    size_t groups = 0;
    bool needs_snapshot = false;
  };
  struct Pass;

  Task<> find_position(bool takes_snapshot);
  Task<> follow(const Snapshot& snapshot);
  Task<> read_groups(Position& window);
  Task<> read_group(const Log::Group& group, Position window, Ack ack);
  Ack open(Position position);
  Task<> settle(size_t most_open);
  Task<> keep_saving();
  int64_t oldest_kept() const;
  void check_for_loss(int64_t from);

  Log& log_;
  const ReaderOptions options_;
  Handler handler_;
  Position reached_;
  std::optional<Position> saved_;
  std::shared_ptr<Pass> pass_;
  std::vector<Log::Group> groups_;
  std::shared_ptr<const Layout> layout_;
  bool expects_all_ = true;  // False while it catches up from the earliest change.
  int page_size_ = 64;       // Until the width of the rows is known.
  uint64_t changes_ = 0;
};

// Waits for all, or throws the first failure and cancels the rest.
Task<> all_of(std::vector<Task<>> tasks);
// Waits for the first to end, gives its outcome, and cancels the other.
Task<> first_of(Task<> one, Task<> other);

// ISO 8601, in UTC.
std::string format_instant(int64_t microseconds);

}  // namespace caravan::cdc
