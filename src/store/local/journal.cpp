#include "store/local/journal.h"

#include <algorithm>
#include <deque>

#include "base/binary.h"
#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "flow/turns.h"
#include "io/loop.h"
#include "store/local/checkpoint_files.h"
#include "store/local/segments.h"

namespace caravan::store {
namespace {

// Handing a write to another thread and back takes about as long as a fast disk needs to sync it.
// So while syncs are quick, the loop does the small ones itself.
constexpr size_t small_write = size_t{32} << 10;
constexpr auto quick_sync = 500us;

class Journal final : public BlockLog {
 public:
  Journal(std::unique_ptr<Folder> folder, uint64_t segment_bytes)
      : folder_(std::move(folder)),
        segment_bytes_(segment_bytes),
        max_frame_(std::min(Frame::max_data + Frame::header_bytes, segment_bytes / 8)) {}

  Limits limits() const override { return {max_frame_ - Frame::header_bytes, segment_bytes_, 1}; }

  Task<> recover(Restore restore, Replay replay) override {
    {
      const std::optional<Checkpoint> checkpoint = checkpoints_.load();
      if (!checkpoint && segments_.all().empty()) co_return;
      if (!checkpoint) throw damaged(folder_->path_of("checkpoint-0") + " and checkpoint-1");
      salt_ = checkpoint->salt;
      tail_ = checkpoint->resume;
      if (!checkpoint->state.empty()) restore(checkpoint->state);
    }
    created_ = true;
    synced_ = tail_.number;
    SegmentReader reader(*this);
    while (const auto frame = reader.read(tail_.block)) {
      if (frame->link != tail_) break;
      replay(tail_.block, frame->data);
      advance(*frame);
      // What is not known to be synced is written again: after a failed sync it may be readable,
      // yet never reach the disk.
      while (!unwritten_.empty() && unwritten_.front().link.number < frame->synced) {
        unwritten_.pop_front();
      }
      unwritten_.push_back(*frame);
    }
    check_that_nothing_follows(reader);
    co_await commit();
  }

  void reserve(size_t bytes) override {
    if (failure_) throw *failure_;
    // Allows for headers, and for the unused end of each segment.
    const uint64_t end = Frame::offset_of(tail_.block) + bytes + bytes / 4;
    prepare(extent_of(tail_.block) + end / segment_bytes_ + 1);
  }

  BlockId next_block() const override { return tail_.block; }

  void append(Bytes block) override {
    try {
      if (!failure_) prepare(extent_of(tail_.block));
    } catch (const Error& cause) {
      fail(cause);
    }
    Frame frame{tail_, synced_, std::move(block)};
    frame.seal(salt_);
    advance(frame);
    if (!failure_) unwritten_.push_back(std::move(frame));
  }

  Task<> commit() override {
    const uint64_t end = tail_.number;
    if (!writing_.pending()) writing_ = write();
    while (synced_ < end && !failure_) co_await written_.wait();
    if (synced_ < end) throw *failure_;
  }

  Task<std::vector<Bytes>> read(std::vector<BlockId> blocks) override {
    // One at a time leaves threads free for syncs.
    Turns::Ticket turn(reads_);
    co_await turn;
    std::vector<Bytes> found;
    co_await offload([&] {
      SegmentReader reader(*this);
      for (const BlockId block : blocks) found.push_back(read_or_report(reader, block));
    });
    co_return found;
  }

  Task<> checkpoint(Bytes state, std::vector<Extent> live) override {
    const Link resume = tail_;
    if (!created_) co_return;
    co_await commit();
    co_await offload([&] { checkpoints_.save({salt_, resume, state}); });

    Turns::Ticket turn(reads_);
    co_await turn;
    const std::vector old(segments_.all().begin(),
                          segments_.all().lower_bound(extent_of(resume.block)));
    std::vector<Extent> surplus;
    for (const Extent segment : old) {
      if (std::ranges::binary_search(live, segment)) continue;
      if (!segments_.recycle(segment, extent_of(tail_.block))) surplus.push_back(segment);
    }
    if (surplus.empty()) co_return;
    co_await offload([&] {
      for (const Extent segment : surplus) folder_->remove(segment_name(segment));
    });
  }

 private:
  // Keeps the last segment open.
  class SegmentReader {
   public:
    explicit SegmentReader(Journal& journal) : journal_(journal) {}

    File& open(Extent segment) {
      if (segment != segment_) file_ = journal_.folder_->open(segment_name(segment));
      segment_ = segment;
      return *file_;
    }
    // For recovery, when no other thread changes the set of segments.
    std::optional<Frame> read(BlockId block) {
      if (!journal_.segments_.all().contains(extent_of(block))) return std::nullopt;
      return Frame::read(open(extent_of(block)), block, journal_.salt_);
    }

   private:
    Journal& journal_;
    Extent segment_ = 0;
    std::unique_ptr<File> file_;
  };

  static Error damaged(const std::string& place) {
    return error(Code::corrupt, "the journal is damaged in {}", place)
        .hint("restore the data directory from a backup");
  }

  Error damaged(BlockId block) const {
    return damaged(fmt::format("{} at byte {}", folder_->path_of(segment_name(extent_of(block))),
                               Frame::offset_of(block)));
  }

  Bytes read_or_report(SegmentReader& reader, BlockId block) const {
    try {
      auto frame = Frame::read(reader.open(extent_of(block)), block, salt_);
      if (!frame) throw damaged(block);
      return std::move(frame->data);
    } catch (const Error& cause) {
      if (cause.code() == Code::unavailable) throw;
      log::error("store", "{}", cause.describe());
      return {};
    }
  }

  // A power cut can tear only the last write. A block written after the missing one was synced
  // shows that this is damage instead, and that going on would lose confirmed messages.
  void check_that_nothing_follows(SegmentReader& reader) const {
    std::string chunk(2 * max_frame_, '\0');
    const Extent current = extent_of(tail_.block);
    for (const Extent segment : segments_.all()) {
      if (segment < current) continue;
      BlockId block = std::max(tail_.block, first_block_of(segment));
      const uint64_t end = segment == current ? segment_bytes_ : segment_bytes_ / 8;
      while (Frame::offset_of(block) < end) {
        const size_t count = reader.open(segment).read(Frame::offset_of(block), chunk);
        if (count < Frame::sector) break;
        for (size_t at = 0; at + Frame::sector <= count; at += Frame::sector, ++block) {
          if (!Frame::may_start(&chunk[at], block)) continue;
          const auto frame = reader.read(block);
          if (frame && frame->synced > tail_.number) throw damaged(tail_.block);
        }
      }
    }
  }

  void prepare(Extent last) {
    if (!created_) {
      salt_ = binary::LittleReader(random_bytes(sizeof salt_)).get<uint64_t>();
      checkpoints_.create({salt_});
      created_ = true;
    }
    segments_.prepare(extent_of(tail_.block), last);
  }

  // A segment ends where the largest frame would not fit, so the next id is known beforehand.
  void advance(const Frame& frame) {
    tail_ = {frame.link.block + frame.sectors(), frame.link.number + 1, frame.checksum};
    if (Frame::offset_of(tail_.block) + max_frame_ > segment_bytes_) {
      tail_.block = first_block_of(extent_of(frame.link.block) + 1);
    }
  }

  Task<> write() {
    std::vector<Frame> frames;
    while (!unwritten_.empty() && !failure_) {
      const Extent segment = extent_of(unwritten_.front().link.block);
      frames.clear();
      while (!unwritten_.empty() && extent_of(unwritten_.front().link.block) == segment) {
        frames.push_back(std::move(unwritten_.front()));
        unwritten_.pop_front();
      }
      const bool recycled = segments_.take_recycled(segment);
      const bool is_inline =
          frames.size() == 1 && frames[0].data.size() < small_write && usual_sync_ < quick_sync;
      try {
        const auto work = [&] {
          const auto start = Clock::now();
          writer_.write_and_sync(frames, recycled);
          usual_sync_ += (Clock::now() - start - usual_sync_) / 8;
        };
        if (is_inline) {
          work();
        } else {
          co_await offload(work);
        }
        synced_ = frames.back().link.number + 1;
      } catch (const Error& cause) {
        fail(cause);
      }
      written_.wake_all();
      if (is_inline) co_await breathe();  // A route that sends in a loop must not starve the rest.
    }
  }

  void fail(const Error& cause) {
    failure_ = error(Code::unavailable, "the store takes no more writes: {}", cause.message())
                   .hint("mend the disk, then restart");
    written_.wake_all();
  }

  const std::unique_ptr<Folder> folder_;
  const uint64_t segment_bytes_;
  const size_t max_frame_;
  CheckpointFiles checkpoints_{*folder_};
  Segments segments_{*folder_, segment_bytes_};
  SegmentWriter writer_{*folder_, segment_bytes_};

  bool created_ = false;
  uint64_t salt_ = 0;
  Link tail_;
  uint64_t synced_ = 0;
  Clock::duration usual_sync_ = 2 * quick_sync;
  std::deque<Frame> unwritten_;
  std::optional<Error> failure_;
  Turns reads_;
  Signal written_;
  Task<> writing_;
};

}  // namespace

std::unique_ptr<BlockLog> open_journal(std::unique_ptr<Folder> folder, uint64_t segment_bytes) {
  return std::make_unique<Journal>(std::move(folder), segment_bytes);
}

}  // namespace caravan::store
