#pragma once

#include <string>
#include <unordered_map>

#include "base/clock.h"
#include "base/task.h"
#include "base/text.h"
#include "caravan/exchange.h"

namespace caravan {

// Matches replies to the requests that await them, for every transport.
class ReplyTable {
 public:
  // A correlation id that no other request has, in any process.
  std::string new_id();

  // Call before sending the request, and await after. The reply's body and headers replace the
  // exchange's. Throws if `limit` passes first, or another request has this id.
  Task<> expect(std::string id, Duration limit, Exchange& exchange);
  // False if nobody awaits it: the request has timed out.
  bool deliver(std::string_view id, Exchange reply);

 private:
  std::unordered_map<std::string, Promise<Exchange>*, TextHash, std::equal_to<>> waiting_;
  std::string prefix_;
  uint64_t count_ = 0;
};

}  // namespace caravan
