#pragma once

#include <cstdint>
#include <deque>
#include <span>

#include "broker/core/record_log.h"

namespace caravan::broker {

// All that stays in memory for a waiting message.
struct Entry {
  enum State : uint8_t { ready, taken, damaged, gone };
  static constexpr int64_t latest_time = (int64_t{1} << 44) - 1;
  static constexpr int most_deliveries = (1 << 12) - 1;

  bool has_expired(int64_t now) const {
    return expires != 0 && expires < static_cast<uint64_t>(now);
  }

  uint64_t sequence = 0;
  Page page = 0;  // 0 if the message is only in memory.
  uint64_t expires : 44 = 0;
  uint64_t deliveries : 12 = 0;  // Those that were given back.
  uint64_t priority : 4 = 0;
  uint64_t state : 2 = ready;
  uint64_t durable : 1 = 0;  // Survives a restart.
  uint64_t gated : 1 = 0;    // Must not be delivered before its batch is synced.
  uint32_t size = 0;
  uint32_t slot = 0;  // In the MessageCache, or 0.
};
static_assert(sizeof(Entry) == 32);

// Entries in order of sequence. A removed one leaves a hole, so that positions hold until
// compact().
class Index {
 public:
  using Position = uint64_t;

  Position first() const { return first_; }
  Position last() const { return first_ + entries_.size(); }  // One past the end.
  Entry& at(Position position) { return entries_[position - first_]; }
  size_t size() const { return entries_.size() - holes_; }
  // These include the holes.
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }

  void push(const Entry& entry) { entries_.push_back(entry); }
  // The first position with this sequence or a higher one.
  Position seek(uint64_t sequence) const;
  Entry* find(uint64_t sequence);
  void remove(Entry& entry);

  bool is_sparse() const { return holes_ > size() + 1024; }
  // Closes the holes, and moves the cursors along.
  void compact(std::span<Position* const> cursors);

 private:
  std::deque<Entry> entries_;
  Position first_ = 0;
  size_t holes_ = 0;
};

}  // namespace caravan::broker
