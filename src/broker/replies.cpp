#include "broker/replies.h"

namespace caravan::broker {

std::string& Replies::after(Mark mark) {
  if (waiting_.empty() && broker_.is_synced(mark)) return connection_.output();
  if (waiting_.empty() || waiting_.back().first < mark) waiting_.emplace_back(mark, "");
  if (!sending_.pending()) sending_ = send_when_synced();
  return waiting_.back().second;
}

Task<> Replies::flush() {
  while (!waiting_.empty()) co_await emptied_.wait();
}

Task<> Replies::send_when_synced() {
  co_await yield();  // The caller has yet to write the first.
  try {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      co_await broker_.sync(waiting_.front().first);
      connection_.output() += waiting_.front().second;
    }
    connection_.flush();  // Producers wait for these, so they go before any deliveries.
  } catch (const Error& cause) {
    waiting_.clear();
    refuse_(cause);
  }
  emptied_.wake_all();
}

}  // namespace caravan::broker
