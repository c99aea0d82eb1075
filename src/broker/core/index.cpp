#include "broker/core/index.h"

#include <algorithm>

namespace caravan::broker {

Index::Position Index::seek(uint64_t sequence) const {
  if (entries_.empty() || sequence <= entries_.front().sequence) return first_;
  // With one busy queue, sequences are consecutive.
  const uint64_t guess = sequence - entries_.front().sequence;
  if (guess < entries_.size() && entries_[guess].sequence == sequence) return first_ + guess;
  // Otherwise most searches end near the front.
  size_t bound = 1;
  while (bound < entries_.size() && entries_[bound].sequence < sequence) bound *= 2;
  const auto from = entries_.begin() + static_cast<ptrdiff_t>(bound / 2);
  const auto to = entries_.begin() + static_cast<ptrdiff_t>(std::min(bound, entries_.size()));
  return first_ +
         (std::ranges::lower_bound(from, to, sequence, {}, &Entry::sequence) - entries_.begin());
}

Entry* Index::find(uint64_t sequence) {
  const Position position = seek(sequence);
  if (position == last()) return nullptr;
  Entry& entry = at(position);
  return entry.sequence == sequence && entry.state != Entry::gone ? &entry : nullptr;
}

void Index::remove(Entry& entry) {
  entry.state = Entry::gone;
  ++holes_;
  for (; !entries_.empty() && entries_.front().state == Entry::gone; --holes_, ++first_) {
    entries_.pop_front();
  }
}

void Index::compact(std::span<Position* const> cursors) {
  for (Position* cursor : cursors) {
    *cursor = *cursor < last() ? at(std::max(*cursor, first_)).sequence : UINT64_MAX;
  }
  std::erase_if(entries_, [](const Entry& entry) { return entry.state == Entry::gone; });
  holes_ = 0;
  for (Position* cursor : cursors) *cursor = seek(*cursor);
}

}  // namespace caravan::broker
