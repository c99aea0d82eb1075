#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/task.h"
#include "caravan/bytes.h"
#include "io/address.h"

namespace caravan {

struct TlsOptions {
  std::string certificate_file;  // PEM chain. Required for a listener.
  std::string key_file;          // PEM. Defaults to the certificate file.
  std::string trusted_file;      // PEM. For a client it replaces the system's authorities; for a
                                 // listener it makes client certificates required.
};

// Certificates, loaded once and shared by connections. A client always verifies the host name.
class TlsContext;
std::shared_ptr<TlsContext> client_tls(const TlsOptions& options);
std::shared_ptr<TlsContext> server_tls(const TlsOptions& options);

// A buffered TCP or TLS connection on the current loop. Destroying it closes it at once.
//
//   do {
//     while (auto frame = parse(connection.input())) connection.consume(handle(*frame));
//   } while (co_await connection.receive());
class Connection {
 public:
  virtual ~Connection() = default;

  // Waits for more input. False once the connection has ended; failure() says why.
  virtual Task<bool> receive() = 0;
  // What has arrived and is not consumed. Valid until the next receive().
  virtual std::string_view input() const = 0;
  virtual void consume(size_t count) = 0;

  // Append to this to send. All that accumulates before the loop next waits goes in one write.
  // Valid until the caller next waits or calls send(). Output to an ended connection is dropped.
  virtual std::string& output() = 0;
  // Appends to the output, without copying if `bytes` is large.
  virtual void send(const Bytes& bytes) = 0;
  // Starts writing now, rather than after the code that is ready to run.
  virtual void flush() = 0;
  virtual size_t unsent() const = 0;
  // Waits until at most `limit` bytes are unsent, or the connection has ended.
  virtual Task<> drain(size_t limit = 0) = 0;

  // Ends the connection and wakes those who wait on it. Unsent output is dropped.
  virtual void close() = 0;
  // Sends the remaining output, waiting no longer than `limit`, then closes.
  virtual Task<> finish(Duration limit) = 0;
  virtual bool is_open() const = 0;
  // Why it ended: "closed by the peer", "Connection reset by peer" and so on.
  virtual const std::string& failure() const = 0;
  virtual const Address& peer() const = 0;
};

// Throws Code::unavailable, naming the address, or Code::denied if TLS is refused.
Task<std::unique_ptr<Connection>> connect(Address address, Duration limit,
                                          std::shared_ptr<TlsContext> tls = nullptr);

class Listener {
 public:
  virtual ~Listener() = default;
  // A TLS connection shakes hands within its first receive(), so a slow client delays nobody else.
  virtual Task<std::unique_ptr<Connection>> accept() = 0;
  // With the real port, if 0 was asked for.
  virtual Address address() const = 0;
  virtual bool is_loopback() const = 0;
};

// Throws Code::bad_config if the address cannot be bound.
std::unique_ptr<Listener> listen(const Address& address, std::shared_ptr<TlsContext> tls = nullptr);

}  // namespace caravan
