#include "broker/core/reclaimer.h"

#include <algorithm>

#include "base/log.h"

namespace caravan::broker {
namespace {

// A checkpoint is due after this many extents, or this many times its own size.
constexpr uint64_t extents_between = 4;
constexpr uint64_t sizes_between = 8;

constexpr size_t bytes_an_entry = 8;  // In a checkpoint, usually fewer.
constexpr size_t moves_at_once = 64;
constexpr size_t bytes_at_once = size_t{4} << 20;

}  // namespace

Task<> Reclaimer::run() {
  Clock::time_point eager_until;
  while (!log_.failure()) {
    const uint64_t due =
        std::max(extents_between * log_.extent_bytes(), sizes_between * checkpoint_bytes_);
    // A disk that has just been full gets back what it can at once, a few times a second.
    if (churn() > 0 && is_disk_full()) eager_until = Clock::now() + 1min;
    bool pause = churn() > 0 && Clock::now() < eager_until;
    if (!pause && churn() < due) {
      co_await log_.progress().wait();
      continue;
    }
    try {
      const Turns::Ticket turn(turns_);
      do {
        co_await checkpoint();
      } while (co_await empty_out(sparse_extents()));
    } catch (const Error& cause) {
      log::warn("broker", "cannot reclaim disk space: {}", cause.message());
      pause = true;
    }
    if (pause) co_await sleep(250ms);
  }
}

Task<> Reclaimer::finish() {
  Turns::Ticket turn(turns_);
  co_await turn;
  running_ = {};
  if (churn() > 0) co_await checkpoint();
}

uint64_t Reclaimer::churn() const {
  return std::max(log_.bytes_added() - added_, ledger_.bytes_freed() - freed_);
}

bool Reclaimer::is_disk_full() {
  try {
    log_.reserve(0);
    return false;
  } catch (const Error&) {
    return true;
  }
}

Task<> Reclaimer::checkpoint() {
  std::pair<uint64_t, uint64_t> covered;
  checkpoint_bytes_ = co_await log_.checkpoint(
      [&](binary::LittleWriter& out) {
        covered = {log_.bytes_added(), ledger_.bytes_freed()};
        ledger_.describe(out);
        return measure_extents();
      },
      ledger_.entries() * bytes_an_entry);
  std::tie(added_, freed_) = covered;
}

std::vector<store::Extent> Reclaimer::measure_extents() {
  live_bytes_.clear();
  for (auto& [id, shelf] : ledger_.shelves()) {
    // Neighbours mostly share a page, which is then looked up once.
    Page page = 0;
    uint64_t bytes = 0;
    const auto count_page = [&] {
      if (page == 0) return;
      const auto blocks = log_.blocks_of(page);
      for (const auto block : blocks) live_bytes_[store::extent_of(block)] += bytes / blocks.size();
    };
    for (const Entry& entry : shelf.index) {
      if (entry.state == Entry::gone) continue;
      if (entry.page != page) {
        count_page();
        page = entry.page;
        bytes = 0;
      }
      bytes += entry.size;
    }
    count_page();
  }
  std::vector<store::Extent> live;
  for (const auto& [extent, bytes] : live_bytes_) live.push_back(extent);
  return live;
}

// None until more than half of the log is waste. Sorted.
std::vector<store::Extent> Reclaimer::sparse_extents() const {
  const uint64_t full = log_.extent_bytes();
  uint64_t live = 0;
  std::vector<std::pair<uint64_t, store::Extent>> emptiest;
  for (const auto& [extent, bytes] : live_bytes_) {
    live += bytes;
    if (bytes < full / 2 && extent != live_bytes_.rbegin()->first)
      emptiest.emplace_back(bytes, extent);
  }
  std::vector<store::Extent> chosen;
  if (live_bytes_.size() * full <= 2 * live + extents_between * full) return chosen;
  std::ranges::sort(emptiest);
  uint64_t moved = 0;
  for (const auto& [bytes, extent] : emptiest) {
    if (moved > std::max(2 * full, sizes_between * checkpoint_bytes_)) break;
    moved += bytes;
    chosen.push_back(extent);
  }
  std::ranges::sort(chosen);
  return chosen;
}

Task<bool> Reclaimer::empty_out(std::vector<store::Extent> extents) {
  if (extents.empty()) co_return false;
  const auto is_chosen = [&](store::BlockId block) {
    return std::ranges::binary_search(extents, store::extent_of(block));
  };
  std::vector<std::tuple<uint64_t, uint64_t, uint32_t>> survivors;
  for (auto& [id, shelf] : ledger_.shelves()) {
    for (const Entry& entry : shelf.index) {
      if (entry.state <= Entry::taken &&
          std::ranges::any_of(log_.blocks_of(entry.page), is_chosen)) {
        survivors.emplace_back(entry.sequence, id, entry.size);
      }
    }
  }
  std::ranges::sort(survivors);

  bool moved = false;
  std::vector<Ref> refs;
  size_t bytes = 0;
  for (const auto& [sequence, shelf, size] : survivors) {
    // The shelves that share a message go together, so that it is copied once.
    const bool is_full = refs.size() >= moves_at_once || bytes >= bytes_at_once;
    if (is_full && sequence != refs.back().sequence) {
      moved |= co_await ledger_.relocate(std::exchange(refs, {}));
      bytes = 0;
    }
    refs.push_back({shelf, sequence});
    bytes += size;
  }
  moved |= co_await ledger_.relocate(std::move(refs));
  co_return moved;
}

}  // namespace caravan::broker
