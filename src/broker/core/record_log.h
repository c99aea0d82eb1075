#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "base/binary.h"
#include "broker/broker.h"
#include "io/timer.h"
#include "store/block_log.h"

namespace caravan::broker {

// Names the block that holds a record, or the first of the blocks that a large one spans.
using Page = store::BlockId;

// Packs records into blocks and commits them in batches. A batch is recovered whole or not at all,
// and ends only when the loop has control: whatever is added without waiting in between is atomic.
class RecordLog {
 public:
  using Replay = std::function<void(Page, std::string_view record)>;

  explicit RecordLog(std::unique_ptr<store::BlockLog> log);

  Task<> recover(std::function<void(binary::LittleReader&)> restore, Replay replay);

  // Throws unless that many more bytes will fit.
  void reserve(size_t bytes);
  // The record is `head` and then `body`. It is committed in a moment, or at once after hurry().
  // A log that has failed drops it.
  Page add(std::string_view head, std::string_view body = {});
  void hurry();

  Mark mark() const { return ended_ + (dirty_ || failure_ ? 1 : 0); }
  bool is_synced(Mark mark) const { return mark <= synced_; }
  Task<> sync(Mark mark);
  const std::optional<Error>& failure() const { return failure_; }
  // Wakes after each commit, and when the log fails.
  Signal& progress() { return progress_; }

  // The records of committed pages, for for_each_record(). A damaged page is empty.
  Task<std::vector<Bytes>> read(std::vector<Page> pages);
  // `page` must outlive the result.
  std::span<const store::BlockId> blocks_of(const Page& page) const;

  // Saves what `describe` writes, which sums up every record so far, and drops the extents that
  // are not in the sorted list that it returns. Gives the checkpoint's size.
  using Describe = std::function<std::vector<store::Extent>(binary::LittleWriter&)>;
  Task<size_t> checkpoint(Describe describe, size_t expected_bytes);

  uint64_t extent_bytes() const { return limits_.extent_bytes; }
  uint64_t bytes_added() const { return bytes_added_; }  // Replayed ones too.
  uint64_t bytes_unsynced() const { return bytes_added_ - bytes_synced_; }

 private:
  void write(std::string_view bytes);
  void end_block(uint8_t flags);
  void end_batch();
  Task<> commit(Mark mark, uint64_t bytes);
  void replay_batch(std::span<const std::pair<store::BlockId, Bytes>> blocks, const Replay& replay);

  const std::unique_ptr<store::BlockLog> log_;
  const store::BlockLog::Limits limits_;
  std::map<Page, std::vector<store::BlockId>> spans_;  // Only pages of several blocks.

  Bytes block_;  // Being filled, if `used_` is not 0.
  char* data_ = nullptr;
  size_t used_ = 0;
  Page page_ = 0;
  bool page_is_full_ = false;
  bool starts_batch_ = true;

  bool dirty_ = false;
  bool hurried_ = false;
  Mark ended_ = 0;
  Mark synced_ = 0;
  uint64_t bytes_added_ = 0;
  uint64_t bytes_synced_ = 0;
  std::optional<Error> failure_;
  Signal progress_;

  Deferred flusher_;
  Timer later_;
  Tasks commits_;
};

template <class Visit>
void for_each_record(std::string_view page, Visit visit) {
  for (binary::LittleReader in(page); !in.done();) visit(in.sized<uint32_t>());
}

}  // namespace caravan::broker
