#include "io/http/server.h"

#include "base/error.h"
#include "base/log.h"
#include "io/http/parser.h"
#include "io/timer.h"

namespace caravan::http {
namespace {

// Closes a connection that has made no progress for too long, without a timer call for each
// request.
class Watchdog {
 public:
  explicit Watchdog(Connection& connection) : connection_(connection) { check(); }
  void expect_progress() { deadline_ = Clock::now() + Server::patience; }
  void pause() { deadline_ = Clock::time_point::max(); }

 private:
  void check() {
    if (Clock::now() >= deadline_) return connection_.close();
    timer_.start(Server::patience / 4, [this] { check(); });
  }

  Connection& connection_;
  Clock::time_point deadline_ = Clock::time_point::max();
  Timer timer_;
};

Task<> write_reply(Connection& connection, Watchdog& watchdog, Reply reply, bool to_head,
                   bool keeps_alive) {
  const bool empty = reply.status == 204 || reply.status == 304;
  const bool streams = reply.body.stream() != nullptr && !empty;
  const Bytes body = streams || empty ? Bytes() : reply.body.to_bytes();
  std::string& out = connection.output();
  out += fmt::format("HTTP/1.1 {} {}\r\n", reply.status, reason_for(reply.status));
  for (const auto& [name, value] : reply.headers)
    out.append(name).append(": ").append(value).append("\r\n");
  if (!keeps_alive) out += "Connection: close\r\n";
  if (!empty)
    out += streams ? "Transfer-Encoding: chunked\r\n"
                   : fmt::format("Content-Length: {}\r\n", body.size());
  out += "\r\n";
  if (to_head) co_return;
  connection.send(body);
  if (!streams) co_return;

  const auto reader = reply.body.read();
  for (Bytes piece; connection.is_open() && !(piece = reader->next()).empty();) {
    connection.output() += fmt::format("{:x}\r\n", piece.size());
    connection.send(piece);
    connection.output() += "\r\n";
    co_await connection.drain(piece.size());
    watchdog.expect_progress();
  }
  connection.output() += "0\r\n\r\n";
}

// Adds to a total for as long as it exists.
struct Share {
  ~Share() { total -= own; }
  size_t& total;
  size_t own = 0;
};

}  // namespace

Server::Server(std::unique_ptr<Listener> listener, Handler handler)
    : listener_(std::move(listener)), handler_(std::move(handler)), acceptor_(accept()) {}

Task<> Server::accept() {
  for (;;) {
    co_await connections_.join(most_connections - 1);
    connections_.add(serve(co_await listener_->accept()));
  }
}

Task<> Server::serve(std::unique_ptr<Connection> connection) {
  Watchdog watchdog(*connection);
  for (bool keeps_alive = true; keeps_alive;) {
    watchdog.expect_progress();
    Share buffered{buffered_};
    Incoming incoming = co_await read_request(*connection, largest_body, [&](size_t size) {
      buffered_ += size - std::exchange(buffered.own, size);
      return buffered_ <= most_buffered_bytes;
    });
    if (!incoming.request && incoming.refusal == 0) break;
    keeps_alive = incoming.keeps_alive;
    const bool to_head = incoming.request && incoming.request->method == "HEAD";

    watchdog.pause();
    Reply reply{incoming.refusal};
    if (incoming.request) reply = co_await handler_(std::move(*incoming.request));
    watchdog.expect_progress();
    const Share writing{++writing_, 1};
    try {
      co_await write_reply(*connection, watchdog, std::move(reply), to_head, keeps_alive);
    } catch (const Error& failure) {
      // The client sees a reply that does not end.
      log::warn("http", "cannot finish a reply: {}", failure.message());
      co_return;
    }
    connection->flush();
    if (connection->unsent() > size_t{64} << 10) co_await connection->drain();
  }
  co_await connection->finish(2s);
}

Task<> Server::close() {
  acceptor_ = {};
  listener_.reset();
  for (const auto deadline = Clock::now() + 2s; writing_ > 0 && Clock::now() < deadline;)
    co_await sleep(5ms);
  connections_.cancel();
}

}  // namespace caravan::http
