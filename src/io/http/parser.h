#pragma once

#include "io/connection.h"
#include "io/http/message.h"

namespace caravan::http {

struct Received {
  Response response;
  bool keeps_alive = false;
};

// Reads the next final response; `to_head` says that it can have no body. Throws Code::corrupt if
// it is not HTTP, Code::bad_message if its body exceeds `limit` bytes, and Code::unknown_outcome
// if the connection ends first.
Task<Received> read_response(Connection& connection, bool to_head, size_t limit);

// With neither a request nor a refusal, the connection has ended.
struct Incoming {
  std::optional<Request> request;
  int refusal = 0;  // The status to answer with.
  bool keeps_alive = false;
};

// `may_hold` is told the body's size as it grows.
Task<Incoming> read_request(Connection& connection, size_t limit,
                            std::function<bool(size_t)> may_hold);

std::string_view reason_for(int status);

}  // namespace caravan::http
