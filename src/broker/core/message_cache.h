#pragma once

#include <memory>
#include <vector>

#include "broker/message.h"

namespace caravan::broker {

// The messages in memory, by small numbers that index entries can share. Slot 0 is not used.
class MessageCache {
 public:
  // The slot lasts from its first hold() to its last release().
  uint32_t add(std::shared_ptr<const Message> message, bool is_stored) {
    if (free_.empty()) {
      free_.push_back(static_cast<uint32_t>(slots_.size()));
      slots_.emplace_back();
    }
    const uint32_t slot = free_.back();
    free_.pop_back();
    const size_t weight = message->weight();
    slots_[slot] = {std::move(message), weight, 0, is_stored};
    bytes_ += weight;
    if (!is_stored) unstored_bytes_ += weight;
    return slot;
  }

  void hold(uint32_t slot) { ++slots_[slot].holders; }
  void release(uint32_t slot) {
    Slot& held = slots_[slot];
    if (--held.holders > 0) return;
    bytes_ -= held.weight;
    if (!held.is_stored) unstored_bytes_ -= held.weight;
    held.message = nullptr;
    free_.push_back(slot);
  }

  const std::shared_ptr<const Message>& message(uint32_t slot) const {
    return slots_[slot].message;
  }
  size_t weight(uint32_t slot) const { return slots_[slot].weight; }
  size_t bytes() const { return bytes_; }
  // Of messages that exist nowhere else.
  size_t unstored_bytes() const { return unstored_bytes_; }

 private:
  struct Slot {
    std::shared_ptr<const Message> message;
    size_t weight = 0;
    uint32_t holders = 0;
    bool is_stored = false;
  };

  std::vector<Slot> slots_{1};
  std::vector<uint32_t> free_;
  size_t bytes_ = 0;
  size_t unstored_bytes_ = 0;
};

}  // namespace caravan::broker
