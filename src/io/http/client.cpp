#include "io/http/client.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "io/http/gzip.h"
#include "io/http/parser.h"
#include "io/timer.h"

namespace caravan::http {
namespace {

constexpr size_t gzip_from = 1024;
constexpr size_t most_unsent = size_t{512} << 10;
// Firewalls forget idle connections without a word.
constexpr Duration longest_idle = 30s;

Task<> write_stream(Connection& connection, const Stream& stream) {
  const bool chunked = !stream.size();
  try {
    const auto reader = stream.open();
    for (Bytes piece; connection.is_open() && !(piece = reader->next()).empty();) {
      if (chunked) connection.output() += fmt::format("{:x}\r\n", piece.size());
      connection.send(piece);
      if (chunked) connection.output() += "\r\n";
      co_await connection.drain(most_unsent);
    }
  } catch (...) {
    // The server must not take what it has for the whole body.
    connection.close();
    throw;
  }
  if (chunked) connection.output() += "0\r\n\r\n";
}

void unpack(Response& response, size_t limit) {
  const std::string* coding = response.headers.find("Content-Encoding");
  if (coding == nullptr || !equals_ignoring_case(*coding, "gzip") || response.body.empty()) return;
  response.body = Bytes(gunzip(response.body, limit));
  response.headers.erase("Content-Encoding");
  response.headers.erase("Content-Length");
}

}  // namespace

// An idle connection keeps reading, so that the server's closing it is known before it is reused.
struct Client::Kept {
  std::unique_ptr<Connection> connection;
  Task<bool> watch = connection->receive();
  Clock::time_point since = Clock::now();
};

Client::Client(ClientOptions options) : options_(std::move(options)) {}
Client::~Client() = default;

// Gives the request line and headers, and leaves the body as it is to be sent.
std::string Client::prepare(Request& request) const {
  const auto is_visible = [](char c) { return c > ' ' && c < 0x7F; };
  if (!is_token(request.method) || !request.target.starts_with('/') ||
      !std::ranges::all_of(request.target, is_visible)) {
    throw Error(Code::bad_message, "the method or path has a character that HTTP does not allow");
  }
  Headers& headers = request.headers;
  headers.erase("Content-Length");
  headers.erase("Transfer-Encoding");
  if (headers.find("Host") == nullptr) {
    const std::string host = options_.address.str();
    const bool usual_port = options_.address.port == (options_.tls ? 443 : 80);
    headers.add("Host", usual_port ? host.substr(0, host.rfind(':')) : host);
  }
  if (options_.accepts_gzip && headers.find("Accept-Encoding") == nullptr)
    headers.add("Accept-Encoding", "gzip");

  if (const Stream* stream = request.body.stream()) {
    const auto size = stream->size();
    headers.add(size ? "Content-Length" : "Transfer-Encoding",
                size ? std::to_string(*size) : "chunked");
  } else if (!request.body.is_null() || (request.method != "GET" && request.method != "HEAD")) {
    Bytes body = request.body.to_bytes();
    if (options_.sends_gzip && body.size() >= gzip_from &&
        headers.find("Content-Encoding") == nullptr) {
      body = Bytes(gzip(body));
      headers.add("Content-Encoding", "gzip");
    }
    headers.add("Content-Length", std::to_string(body.size()));
    request.body = Value::bytes(std::move(body));
  }

  std::string head = fmt::format("{} {} HTTP/1.1\r\n", request.method, request.target);
  for (const auto& [name, value] : headers) head.append(name).append(": ").append(value) += "\r\n";
  head += "\r\n";
  return head;
}

std::unique_ptr<Connection> Client::take_kept() {
  std::erase_if(kept_, [oldest = Clock::now() - longest_idle](const auto& kept) {
    return kept->since < oldest || !kept->connection->is_open() ||
           !kept->connection->input().empty();
  });
  if (kept_.empty()) return nullptr;
  auto connection = std::move(kept_.back()->connection);
  kept_.pop_back();
  return connection;
}

// Reads while it writes, since a server may refuse a large body before it has all arrived.
Task<Response> Client::converse(std::unique_ptr<Connection> connection, const std::string& head,
                                const Request& request) {
  connection->output() += head;
  Task<> writing;
  if (const Stream* stream = request.body.stream()) {
    writing = write_stream(*connection, *stream);
  } else {
    connection->send(request.body.to_bytes());
  }
  Task<Received> reading =
      read_response(*connection, request.method == "HEAD", options_.max_reply_bytes);
  if (!co_await ends_within(reading, options_.timeout))
    throw error(Code::timeout, "no reply within {}", format_duration(options_.timeout));
  if (!writing.pending()) writing.get();

  Received received = reading.get();
  if (received.keeps_alive && !writing.pending() && connection->unsent() == 0)
    kept_.push_back(std::make_unique<Kept>(std::move(connection)));
  unpack(received.response, options_.max_reply_bytes);
  co_return std::move(received.response);
}

Task<Response> Client::send(Request request, bool repeatable) {
  const std::string head = prepare(request);
  while (in_use_ >= options_.max_connections) co_await released_.wait();
  ++in_use_;
  const auto release = [](Client* client) {
    --client->in_use_;
    client->released_.wake_all();
  };
  const std::unique_ptr<Client, decltype(release)> place(this);

  for (auto connection = take_kept();; connection = nullptr) {
    const bool reused = connection != nullptr;
    if (!reused)
      connection = co_await connect(options_.address, options_.connect_timeout, options_.tls);
    try {
      co_return co_await converse(std::move(connection), head, request);
    } catch (const Error& failure) {
      if (failure.code() == Code::unknown_outcome && reused && repeatable) continue;
      const Error placed = failure.during(options_.address.str());
      if (failure.code() == Code::bad_message) throw placed;
      throw Error(Code::unknown_outcome, placed.message())
          .as(failure.code() == Code::timeout ? "java.net.SocketTimeoutException"
                                              : "java.io.IOException");
    }
  }
}

}  // namespace caravan::http
