#pragma once

#include <memory>
#include <vector>

#include "io/connection.h"
#include "io/http/message.h"

namespace caravan::http {

struct ClientOptions {
  Address address;
  std::shared_ptr<TlsContext> tls;  // Null for plain HTTP.
  Duration connect_timeout = 10s;
  Duration timeout = 60s;  // From having a connection to the last byte of the reply.
  size_t max_connections = 32;
  size_t max_reply_bytes = Value::max_in_memory;  // Both as sent and as unpacked.
  bool accepts_gzip = true;
  bool sends_gzip = false;  // For bodies that are in memory, and large enough to gain.
};

// An HTTP/1.1 client of one server, with a pool of kept-alive connections. It belongs to one loop,
// and must outlive its requests. It follows no redirect, and keeps no cookie.
class Client {
 public:
  explicit Client(ClientOptions options);
  ~Client();

  // Gives the reply, whatever its status, with a gzip body unpacked. The client sets Content-Length
  // and Transfer-Encoding itself, and Host unless it is given. It throws:
  //
  //   unavailable      No connection, so the request was never sent.
  //   denied           TLS was refused, so the request was never sent.
  //   unknown_outcome  It was sent, and no whole and valid reply came in time.
  //   bad_message      It cannot be written as HTTP, or the reply is over the limit.
  //
  // A server may close a kept connection just as it is reused. A `repeatable` request is then sent
  // again on a new one.
  Task<Response> send(Request request, bool repeatable = false);

  const ClientOptions& options() const { return options_; }

 private:
  struct Kept;
  std::string prepare(Request& request) const;
  std::unique_ptr<Connection> take_kept();
  Task<Response> converse(std::unique_ptr<Connection> connection, const std::string& head,
                          const Request& request);

  ClientOptions options_;
  std::vector<std::unique_ptr<Kept>> kept_;
  size_t in_use_ = 0;
  Signal released_;
};

}  // namespace caravan::http
