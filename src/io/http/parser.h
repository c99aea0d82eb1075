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

}  // namespace caravan::http
