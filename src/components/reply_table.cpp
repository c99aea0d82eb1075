#include "components/reply_table.h"

#include "base/error.h"
#include "base/random.h"
#include "io/timer.h"

namespace caravan {

std::string ReplyTable::new_id() {
  if (prefix_.empty()) prefix_ = "Camel-" + random_uuid() + "-";
  return prefix_ + std::to_string(++count_);
}

Task<> ReplyTable::expect(std::string id, Duration limit, Exchange& exchange) {
  Promise<Exchange> promise;
  if (!waiting_.emplace(id, &promise).second) {
    throw error(Code::bad_message, "another request with the correlation id '{}' awaits its reply",
                printable(id));
  }
  struct Entry {
    ~Entry() { table.waiting_.erase(id); }
    ReplyTable& table;
    const std::string& id;
  } entry{*this, id};

  Timer timer;
  timer.start(limit, [&] {
    promise.fail(error(Code::timeout,
                       "The OUT message was not received within: {} millis due reply message with "
                       "correlationID: {} not received",
                       limit.count(), printable(id))
                     .as("org.apache.camel.ExchangeTimedOutException"));
  });
  Exchange reply = co_await promise.task();
  if (reply.error) throw *reply.error;
  exchange.body = std::move(reply.body);
  exchange.headers = std::move(reply.headers);
}

bool ReplyTable::deliver(std::string_view id, Exchange reply) {
  const auto found = waiting_.find(id);
  if (found == waiting_.end()) return false;
  found->second->set(std::move(reply));
  return true;
}

}  // namespace caravan
