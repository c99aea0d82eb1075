#include "broker/stomp/subscription.h"

namespace caravan::broker::stomp {

void Subscription::remember(const std::string& message_id, uint64_t tag, bool may_forget) {
  if (tags.size() >= forget_at && may_forget) {
    std::erase_if(tags, [&](const auto& delivery) { return !is_unsettled(delivery.second); });
    forget_at = 2 * tags.size() + 1024;
  }
  tags.emplace(message_id, tag);
}

uint64_t Subscription::tag_of(std::string_view message_id) const {
  for (auto [at, end] = tags.equal_range(std::string(message_id)); at != end; ++at) {
    if (is_unsettled(at->second)) return at->second;
  }
  return 0;
}

void Subscription::acknowledge(uint64_t tag, Transaction* transaction) {
  for (uint64_t next = ack == Ack::cumulative ? consumer->next_unsettled() : tag;
       next != 0 && next <= tag; next = next < tag ? consumer->next_unsettled(next + 1) : 0) {
    transaction != nullptr ? transaction->ack(*consumer, next) : consumer->ack(next);
  }
}

}  // namespace caravan::broker::stomp
