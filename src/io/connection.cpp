#include "io/connection.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <cstring>
#include <span>

#include "base/error.h"
#include "base/log.h"
#include "io/local_socket.h"
#include "io/loop.h"
#include "io/timer.h"

namespace caravan {

namespace asio = boost::asio;
using asio::ip::tcp;
using Failure = boost::system::error_code;

class TlsContext : public asio::ssl::context {
 public:
  TlsContext(method role, const TlsOptions& options) : context(role) {
    SSL_CTX_set_min_proto_version(native_handle(), TLS1_2_VERSION);
    const auto load = [](const std::string& file, const auto& step) {
      Failure failure;
      if (!file.empty()) step(file, failure);
      if (failure)
        throw error(Code::bad_config, "cannot load {} as PEM: {}", file, failure.message());
    };
    load(options.certificate_file,
         [&](auto& file, Failure& failure) { use_certificate_chain_file(file, failure); });
    load(options.key_file.empty() ? options.certificate_file : options.key_file,
         [&](auto& file, Failure& failure) { use_private_key_file(file, pem, failure); });
    load(options.trusted_file,
         [&](auto& file, Failure& failure) { load_verify_file(file, failure); });
  }
};

std::shared_ptr<TlsContext> client_tls(const TlsOptions& options) {
  auto context = std::make_shared<TlsContext>(TlsContext::tls_client, options);
  if (options.trusted_file.empty()) context->set_default_verify_paths();
  context->set_verify_mode(asio::ssl::verify_peer);
  return context;
}

std::shared_ptr<TlsContext> server_tls(const TlsOptions& options) {
  if (options.certificate_file.empty()) throw Error(Code::bad_config, "TLS needs a certificate");
  auto context = std::make_shared<TlsContext>(TlsContext::tls_server, options);
  if (!options.trusted_file.empty()) {
    context->set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
  }
  return context;
}

namespace {

// The socket and its buffers, which must outlive the Connection while Asio still refers to them.
struct Channel : std::enable_shared_from_this<Channel> {
  static constexpr size_t first_buffer = size_t{16} << 10;
  static constexpr size_t usual_buffer = size_t{256} << 10;

  void secure(std::shared_ptr<TlsContext> context) {
    certificates = std::move(context);
    tls.emplace(socket, *certificates);
  }

  void end(std::string reason) {
    if (!failure.empty()) return;
    failure = std::move(reason);
    Failure ignored;
    socket.close(ignored);
    flusher.cancel();
    received.wake_all();
    written.wake_all();
  }

  void end(Failure cause) {
    const bool orderly = cause == asio::error::eof || cause == asio::ssl::error::stream_truncated;
    end(orderly ? "closed by the peer" : cause.message());
  }

  // Grows the buffer for a large frame or a busy peer, and gives that back when it is idle.
  void make_room() {
    const size_t held = tail - head;
    size_t wanted = std::max(capacity, first_buffer);
    if (held > wanted / 2 || (filled && wanted < usual_buffer)) wanted *= 2;
    if (held == 0 && !filled) wanted = std::min(wanted, usual_buffer);
    if (wanted != capacity) {
      auto grown = std::make_unique_for_overwrite<char[]>(wanted);
      std::copy_n(buffer.get() + head, held, grown.get());
      buffer = std::move(grown);
      capacity = wanted;
    } else if (head > 0) {
      std::memmove(buffer.get(), buffer.get() + head, held);
    }
    head = 0;
    tail = held;
  }

  void read() {
    if (std::exchange(reading, true)) return;
    if (awaits_handshake) return accept_handshake();
    make_room();
    const auto room = asio::buffer(buffer.get() + tail, capacity - tail);
    auto done = [self = shared_from_this()](Failure cause, size_t count) {
      self->reading = false;
      self->tail += count;
      self->filled = self->tail == self->capacity;
      self->fresh = self->fresh || count > 0;
      self->received.wake_all();
      if (cause) self->end(cause);
    };
    tls ? tls->async_read_some(room, std::move(done))
        : socket.async_read_some(room, std::move(done));
  }

  void accept_handshake() {
    tls->async_handshake(asio::ssl::stream_base::server,
                         [self = shared_from_this()](Failure cause) {
                           self->reading = self->awaits_handshake = false;
                           if (cause) return self->end(cause);
                           self->read();
                           self->write();
                         });
  }

  void seal_output() {
    if (output.empty()) return;
    queued_bytes += output.size();
    queued.emplace_back(std::exchange(output, {}));
  }

  void write() {
    if (writing_bytes > 0 || awaits_handshake || !failure.empty()) return;
    writing = std::exchange(queued, {});
    writing_output.swap(output);
    writing_bytes = std::exchange(queued_bytes, 0) + writing_output.size();
    if (writing_bytes == 0) return;
    pieces.clear();
    for (const Bytes& bytes : writing) pieces.emplace_back(bytes.data(), bytes.size());
    pieces.emplace_back(writing_output.data(), writing_output.size());
    auto done = [self = shared_from_this()](Failure cause, size_t) {
      self->writing_bytes = 0;
      self->writing.clear();
      self->writing_output.clear();
      if (self->writing_output.capacity() > 8 * usual_buffer) self->writing_output.shrink_to_fit();
      self->written.wake_all();
      if (cause) return self->end(cause);
      self->write();
    };
    // Asio's default would write 64 KiB at a time.
    const auto everything = [](Failure cause, size_t) { return cause ? 0 : size_t{1} << 30; };
    const std::span<const asio::const_buffer> all(pieces);
    tls ? asio::async_write(*tls, all, everything, std::move(done))
        : asio::async_write(socket, all, everything, std::move(done));
  }

  tcp::socket socket{Loop::current().context()};
  std::shared_ptr<TlsContext> certificates;
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
  bool awaits_handshake = false;
  Address peer;
  std::string failure;

  std::unique_ptr<char[]> buffer;
  size_t capacity = 0;
  size_t head = 0;
  size_t tail = 0;
  bool reading = false;
  bool filled = false;  // The last read filled the buffer.
  bool fresh = false;   // Input has arrived that no receive() has reported.
  Signal received;

  // Output leaves in this order: writing, writing_output, queued, output.
  std::vector<Bytes> writing;
  std::string writing_output;
  std::vector<asio::const_buffer> pieces;
  size_t writing_bytes = 0;
  std::vector<Bytes> queued;
  size_t queued_bytes = 0;
  std::string output;
  Deferred flusher{[this] { write(); }};
  Signal written;
};

class SocketConnection final : public Connection {
 public:
  SocketConnection() = default;
  ~SocketConnection() override { channel_->end("closed"); }

  const std::shared_ptr<Channel>& channel() const { return channel_; }

  Task<bool> receive() override {
    const auto channel = channel_;
    while (!channel->fresh && channel->failure.empty()) {
      channel->read();
      co_await channel->received.wait();
    }
    co_return std::exchange(channel->fresh, false);
  }
  std::string_view input() const override {
    return {channel_->buffer.get() + channel_->head, channel_->tail - channel_->head};
  }
  void consume(size_t count) override { channel_->head += count; }

  std::string& output() override {
    if (is_open()) {
      channel_->flusher.schedule();
    } else {
      channel_->output.clear();
    }
    return channel_->output;
  }
  void send(const Bytes& bytes) override {
    constexpr size_t share_from = size_t{32} << 10;
    std::string& text = output();
    if (bytes.size() < share_from || !is_open()) {
      text += bytes.view();
      return;
    }
    channel_->seal_output();
    channel_->queued.push_back(bytes);
    channel_->queued_bytes += bytes.size();
  }
  void flush() override { channel_->write(); }
  size_t unsent() const override {
    return channel_->writing_bytes + channel_->queued_bytes + channel_->output.size();
  }
  Task<> drain(size_t limit) override {
    const auto channel = channel_;
    while (channel->failure.empty() && unsent() > limit) co_await channel->written.wait();
  }

  void close() override { channel_->end("closed"); }
  Task<> finish(Duration limit) override {
    Task<> leaving = leave();
    co_await ends_within(leaving, limit);
    close();
  }
  bool is_open() const override { return channel_->failure.empty(); }
  const std::string& failure() const override { return channel_->failure; }
  const Address& peer() const override { return channel_->peer; }

 private:
  // Closing with unread input would reset the connection, and the peer could lose our last words.
  Task<> leave() {
    co_await drain(0);
    Failure ignored;
    channel_->socket.shutdown(tcp::socket::shutdown_send, ignored);
    do {
      consume(input().size());
    } while (co_await receive());
  }

  std::shared_ptr<Channel> channel_ = std::make_shared<Channel>();
};

// Awaits the Asio operation that `start` begins with the given handler. `keep` outlives it.
template <class Start>
Task<Failure> complete(std::shared_ptr<void> keep, Start start) {
  const auto promise = std::make_shared<Promise<Failure>>();
  start([promise, keep = std::move(keep)](Failure cause, auto&&...) { promise->set(cause); });
  return promise->task();
}

void tune(tcp::socket& socket) {
  Failure ignored;
  socket.set_option(tcp::no_delay(true), ignored);
  socket.set_option(tcp::socket::keep_alive(true), ignored);
}

Task<std::vector<tcp::endpoint>> resolve(Address address) {
  Failure not_numeric;
  const auto numeric = asio::ip::make_address(address.host, not_numeric);
  std::vector<tcp::endpoint> found;
  if (!not_numeric) {
    found.emplace_back(numeric, address.port);
    co_return found;
  }
  tcp::resolver resolver(Loop::current().context());
  const auto results = std::make_shared<tcp::resolver::results_type>();
  const Failure cause = co_await complete(nullptr, [&](auto done) {
    resolver.async_resolve(address.host, std::to_string(address.port),
                           [results, done](Failure failure, tcp::resolver::results_type answer) {
                             *results = std::move(answer);
                             done(failure);
                           });
  });
  if (cause) throw error(Code::unavailable, "cannot find {}: {}", address.host, cause.message());
  found.assign(results->begin(), results->end());
  co_return found;
}

Task<> shake_hands(std::shared_ptr<Channel> channel) {
  SSL* session = channel->tls->native_handle();
  const std::string& host = channel->peer.host;
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) != 1) {
    SSL_set1_host(session, host.c_str());
    SSL_set_tlsext_host_name(session, host.c_str());
  }
  const Failure cause = co_await complete(channel, [&](auto done) {
    channel->tls->async_handshake(asio::ssl::stream_base::client, done);
  });
  if (!cause) co_return;
  const long verdict = SSL_get_verify_result(session);
  const bool refused = cause.category() == asio::error::get_ssl_category();
  throw error(refused ? Code::denied : Code::unavailable, "TLS with {} failed: {}",
              channel->peer.str(),
              verdict == X509_V_OK ? cause.message() : X509_verify_cert_error_string(verdict));
}

Task<std::unique_ptr<Connection>> open(Address address, std::shared_ptr<TlsContext> tls) {
  auto connection = std::make_unique<SocketConnection>();
  const auto channel = connection->channel();
  channel->peer = address;
  const auto endpoints = co_await resolve(address);
  const Failure cause = co_await complete(
      channel, [&](auto done) { asio::async_connect(channel->socket, endpoints, done); });
  if (cause) {
    throw error(Code::unavailable, "cannot connect to {}: {}", address.str(), cause.message())
        .as("java.net.ConnectException");
  }
  tune(channel->socket);
  if (tls) {
    channel->secure(std::move(tls));
    co_await shake_hands(channel);
  }
  co_return connection;
}

class SocketListener final : public Listener {
 public:
  SocketListener(const Address& address, std::shared_ptr<TlsContext> tls) : tls_(std::move(tls)) {
    const auto endpoints = tcp::resolver(Loop::current().context())
                               .resolve(address.host, std::to_string(address.port));
    // "localhost" has an address of each family, and most clients try the IPv4 one.
    tcp::endpoint chosen = *endpoints.begin();
    for (const tcp::endpoint endpoint : endpoints) {
      if (endpoint.address().is_v4()) chosen = endpoint;
    }
    acceptor_ = tcp::acceptor(Loop::current().context(), chosen);
  }

  Task<std::unique_ptr<Connection>> accept() override {
    for (;;) {
      auto connection = std::make_unique<SocketConnection>();
      const auto channel = connection->channel();
      Failure cause = co_await complete(
          channel, [&](auto done) { acceptor_.async_accept(channel->socket, done); });
      if (cause) {
        log::warn("listener", "cannot accept on {}: {}", address().str(), cause.message());
        co_await sleep(100ms);
        continue;
      }
      tune(channel->socket);
      channel->peer = to_address(channel->socket.remote_endpoint(cause));
      if (tls_) channel->secure(tls_);
      channel->awaits_handshake = tls_ != nullptr;
      co_return connection;
    }
  }
  Address address() const override { return to_address(acceptor_.local_endpoint()); }
  bool is_loopback() const override { return acceptor_.local_endpoint().address().is_loopback(); }

 private:
  static Address to_address(const tcp::endpoint& endpoint) {
    return {endpoint.address().to_string(), endpoint.port()};
  }

  tcp::acceptor acceptor_{Loop::current().context()};
  std::shared_ptr<TlsContext> tls_;
};

}  // namespace

Task<std::unique_ptr<Connection>> connect(Address address, Duration limit,
                                          std::shared_ptr<TlsContext> tls) {
  Error late = error(Code::unavailable, "cannot connect to {}: no answer within {}", address.str(),
                     format_duration(limit));
  return with_deadline(open(std::move(address), std::move(tls)), limit, std::move(late));
}

std::unique_ptr<Connection> adopt_socket(Descriptor socket) {
  auto connection = std::make_unique<SocketConnection>();
  // Reading and writing are the same for every family of stream socket.
  connection->channel()->socket.assign(tcp::v4(), socket.release());
  return connection;
}

std::unique_ptr<Listener> listen(const Address& address, std::shared_ptr<TlsContext> tls) {
  try {
    return std::make_unique<SocketListener>(address, std::move(tls));
  } catch (const boost::system::system_error& failure) {
    throw error(Code::bad_config, "cannot listen on {}: {}", address.str(),
                failure.code().message());
  }
}

}  // namespace caravan
