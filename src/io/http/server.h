#pragma once

#include <functional>
#include <memory>

#include "io/connection.h"
#include "io/http/message.h"

namespace caravan::http {

struct Reply {
  int status = 200;
  Headers headers;  // The server sets those that frame the message.
  Value body;       // A stream is sent piece by piece.
};

// An HTTP/1.1 server on the current loop. Destroying it closes its connections.
class Server {
 public:
  static constexpr size_t largest_body = size_t{64} << 20;
  static constexpr size_t most_buffered_bytes = size_t{256} << 20;  // Of all requests together.
  static constexpr size_t most_connections = 4096;
  // For a request to arrive, and for each piece of a reply to be taken.
  static constexpr Duration patience = 60s;

  // The handler does not throw.
  using Handler = std::function<Task<Reply>(Request request)>;

  Server(std::unique_ptr<Listener> listener, Handler handler);

  // Stops accepting, and gives replies that are written a moment to leave.
  Task<> close();

 private:
  Task<> accept();
  Task<> serve(std::unique_ptr<Connection> connection);

  std::unique_ptr<Listener> listener_;
  Handler handler_;
  size_t buffered_ = 0;
  size_t writing_ = 0;
  Tasks connections_;
  Task<> acceptor_;
};

}  // namespace caravan::http
