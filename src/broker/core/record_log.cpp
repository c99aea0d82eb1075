#include "broker/core/record_log.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"

namespace caravan::broker {
namespace {

constexpr uint32_t version = 1;

// The first byte of a block.
constexpr uint8_t first_of_batch = 1;
constexpr uint8_t last_of_batch = 2;
constexpr uint8_t page_goes_on = 4;
constexpr uint8_t version_bits = version << 4;

// An acknowledgement that nobody waits for rides along with the next send, rather than make that
// send wait for a sync of its own.
constexpr Duration longest_delay = 10ms;
constexpr size_t most_delayed_bytes = size_t{1} << 20;

void check_version(uint32_t found) {
  if (found == version) return;
  throw error(Code::bad_config, "the broker's data has version {}, and this program reads {}",
              found, version);
}

Bytes join(std::span<const Bytes> blocks) {
  if (std::ranges::any_of(blocks, &Bytes::empty)) return {};
  if (blocks.size() == 1) return blocks[0].slice(1);
  size_t size = 0;
  for (const Bytes& block : blocks) size += block.size() - 1;
  char* at = nullptr;
  Bytes page = Bytes::allocate(size, at);
  for (const Bytes& block : blocks) at += block.view().copy(at, block.size(), 1);
  return page;
}

}  // namespace

RecordLog::RecordLog(std::unique_ptr<store::BlockLog> log)
    : log_(std::move(log)), limits_(log_->limits()), flusher_([this] {
        if (hurried_ && commits_.size() < limits_.commits_in_flight) end_batch();
      }) {}

Task<> RecordLog::recover(std::function<void(binary::LittleReader&)> restore, Replay replay) {
  const auto restore_all = [&](std::string_view checkpoint) {
    binary::LittleReader in(checkpoint);
    check_version(in.get<uint32_t>());
    restore(in);
    while (!in.done()) {
      std::vector<store::BlockId> blocks;
      binary::LittleReader ids(in.sized<uint32_t>());
      do {
        blocks.push_back(ids.get<uint64_t>());
      } while (!ids.done());
      spans_[blocks.front()] = blocks;
    }
  };
  std::vector<std::pair<store::BlockId, Bytes>> batch;
  co_await log_->recover(restore_all, [&](store::BlockId id, const Bytes& block) {
    const auto flags = binary::LittleReader(block).get<uint8_t>();
    check_version(flags >> 4);
    if ((flags & first_of_batch) != 0) batch.clear();  // A crash cut that one short.
    batch.emplace_back(id, block);
    bytes_synced_ = bytes_added_ += block.size();
    if ((flags & last_of_batch) != 0) replay_batch(std::exchange(batch, {}), replay);
  });
}

void RecordLog::replay_batch(std::span<const std::pair<store::BlockId, Bytes>> blocks,
                             const Replay& replay) {
  std::vector<store::BlockId> ids;
  std::vector<Bytes> parts;
  for (const auto& [id, block] : blocks) {
    ids.push_back(id);
    parts.push_back(block);
    if ((block.view()[0] & page_goes_on) != 0) continue;
    if (ids.size() > 1) spans_[ids[0]] = ids;
    for_each_record(join(parts), [&](std::string_view record) { replay(ids[0], record); });
    ids.clear();
    parts.clear();
  }
}

void RecordLog::reserve(size_t bytes) {
  if (failure_) throw *failure_;
  try {
    log_->reserve(used_ + bytes);
  } catch (const Error&) {
    progress_.wake_all();  // A checkpoint may help.
    throw;
  }
}

Page RecordLog::add(std::string_view head, std::string_view body) {
  if (failure_) return 0;
  std::array<char, sizeof(uint32_t)> length{};
  binary::store<std::endian::little>(length.data(),
                                     static_cast<uint32_t>(head.size() + body.size()));
  const size_t size = length.size() + head.size() + body.size();
  if (used_ > 0 && (page_is_full_ || used_ + size > limits_.block_bytes)) end_block(0);
  if (used_ == 0) page_ = log_->next_block();
  page_is_full_ = size >= limits_.block_bytes;
  if (page_is_full_) spans_[page_] = {page_};
  write({length.data(), length.size()});
  write(head);
  write(body);

  dirty_ = true;
  bytes_added_ += size;
  if (bytes_unsynced() > most_delayed_bytes) hurry();
  if (!later_.pending()) later_.start(longest_delay, [this] { hurry(); });
  return page_;
}

void RecordLog::write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (used_ == limits_.block_bytes) {
      end_block(page_goes_on);
      spans_[page_].push_back(log_->next_block());
    }
    if (used_ == 0) {
      block_ = Bytes::allocate(limits_.block_bytes, data_);
      used_ = 1;
    }
    const size_t count = bytes.copy(data_ + used_, limits_.block_bytes - used_);
    used_ += count;
    bytes.remove_prefix(count);
  }
}

void RecordLog::end_block(uint8_t flags) {
  if (std::exchange(starts_batch_, (flags & last_of_batch) != 0)) flags |= first_of_batch;
  data_[0] = static_cast<char>(flags | version_bits);
  log_->append(std::exchange(block_, {}).slice(0, std::exchange(used_, 0)));
}

void RecordLog::hurry() {
  if (!dirty_) return;
  hurried_ = true;
  flusher_.schedule();
}

void RecordLog::end_batch() {
  if (!dirty_ || failure_) return;
  dirty_ = hurried_ = false;
  end_block(last_of_batch);
  commits_.add(commit(++ended_, bytes_added_));
}

Task<> RecordLog::commit(Mark mark, uint64_t bytes) {
  try {
    co_await log_->commit();
    synced_ = std::max(synced_, mark);
    bytes_synced_ = std::max(bytes_synced_, bytes);
  } catch (const Error& cause) {
    if (!failure_) log::error("broker", "{}", cause.describe());
    failure_ = cause;
    bytes_synced_ = bytes_added_;
  }
  flusher_.schedule();
  progress_.wake_all();
}

Task<> RecordLog::sync(Mark mark) {
  if (mark > ended_) hurry();
  while (!is_synced(mark)) {
    if (failure_) throw *failure_;
    co_await progress_.wait();
  }
}

std::span<const store::BlockId> RecordLog::blocks_of(const Page& page) const {
  const auto found = spans_.find(page);
  return found != spans_.end() ? std::span(found->second) : std::span(&page, 1);
}

Task<std::vector<Bytes>> RecordLog::read(std::vector<Page> pages) {
  std::vector<store::BlockId> ids;
  std::vector<size_t> lengths;
  for (const Page& page : pages) {
    std::ranges::copy(blocks_of(page), std::back_inserter(ids));
    lengths.push_back(blocks_of(page).size());
  }
  const std::vector<Bytes> blocks = co_await log_->read(std::move(ids));
  std::vector<Bytes> found;
  std::span rest(blocks);
  for (const size_t length : lengths) {
    found.push_back(join(rest.first(length)));
    rest = rest.subspan(length);
  }
  co_return found;
}

Task<size_t> RecordLog::checkpoint(Describe describe, size_t expected_bytes) {
  co_await yield();  // The caller may be in the middle of something atomic.
  if (failure_) throw *failure_;
  end_batch();
  std::string state;
  state.reserve(expected_bytes);  // Growing would briefly hold it twice.
  binary::LittleWriter out(state);
  out.put<uint32_t>(version);
  std::vector<store::Extent> live = describe(out);
  std::erase_if(spans_, [&](const auto& span) {
    return !std::ranges::binary_search(live, store::extent_of(span.first));
  });
  for (const auto& [page, blocks] : spans_) {
    out.put<uint32_t>(blocks.size() * sizeof(uint64_t));
    for (const store::BlockId block : blocks) out.put<uint64_t>(block);
  }
  const size_t size = state.size();
  co_await log_->checkpoint(Bytes(std::move(state)), std::move(live));
  co_return size;
}

}  // namespace caravan::broker
