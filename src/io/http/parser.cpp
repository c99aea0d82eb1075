#include "io/http/parser.h"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/error.h"

namespace caravan::http {
namespace {

namespace beast = boost::beast::http;
using Parser = beast::response_parser<beast::string_body>;

// OpenSearch may add a header for each shard that it searched.
constexpr size_t longest_header = size_t{1} << 20;

// Gives the parser all that it will take of the input.
template <class AnyParser>
void feed(AnyParser& parser, Connection& connection, size_t limit) {
  boost::system::error_code failure;
  while (!failure && !parser.is_done() && !connection.input().empty()) {
    const std::string_view input = connection.input();
    connection.consume(parser.put(boost::asio::const_buffer(input.data(), input.size()), failure));
  }
  // Beast bounds the header, but not a chunk's size line or the trailer.
  if (failure == beast::error::need_more && connection.input().size() <= longest_header) return;
  if (failure == beast::error::body_limit)
    throw error(Code::bad_message, "the reply is over the limit of {} bytes", limit);
  if (failure) throw error(Code::corrupt, "the reply is not valid HTTP: {}", failure.message());
}

}  // namespace

Task<Received> read_response(Connection& connection, bool to_head, size_t limit) {
  for (;;) {
    Parser parser;
    parser.header_limit(longest_header);
    parser.body_limit(limit);
    parser.skip(to_head);
    for (feed(parser, connection, limit); !parser.is_done(); feed(parser, connection, limit)) {
      if (co_await connection.receive()) continue;
      if (!parser.is_header_done() || !parser.need_eof())
        throw error(Code::unknown_outcome, "the connection ended: {}", connection.failure());
      break;
    }

    auto& message = parser.get();
    if (message.result_int() < 200) continue;
    Received received{.keeps_alive = parser.keep_alive() && parser.is_done()};
    Response& response = received.response;
    response.status = static_cast<int>(message.result_int());
    response.reason = message.reason();
    for (const auto& field : message) response.headers.add(field.name_string(), field.value());
    response.body = Bytes(std::move(message.body()));
    co_return received;
  }
}

Task<Incoming> read_request(Connection& connection, size_t limit,
                            std::function<bool(size_t)> may_hold) {
  beast::request_parser<beast::string_body> parser;
  parser.header_limit(size_t{64} << 10);
  parser.body_limit(limit);
  Incoming incoming;
  try {
    bool invited = false;
    for (feed(parser, connection, limit); !parser.is_done(); feed(parser, connection, limit)) {
      if (!may_hold(parser.get().body().capacity())) co_return Incoming{.refusal = 503};
      const bool expects =
          parser.is_header_done() &&
          boost::beast::iequals(parser.get()[beast::field::expect], "100-continue");
      if (expects && !std::exchange(invited, true))
        connection.output() += "HTTP/1.1 100 Continue\r\n\r\n";
      if (!co_await connection.receive()) co_return incoming;
    }
    auto& message = parser.get();
    Request request{.method = message.method_string(), .target = message.target()};
    for (const auto& field : message) request.headers.add(field.name_string(), field.value());
    if (!message.body().empty()) request.body = Value::bytes(Bytes(std::move(message.body())));
    // An HTTP/1.0 client would wait for the close, unless it were told otherwise.
    co_return Incoming{std::move(request), 0, parser.keep_alive() && message.version() >= 11};
  } catch (const Error& failure) {
    co_return Incoming{.refusal = failure.code() == Code::corrupt ? 400 : 413};
  }
}

std::string_view reason_for(int status) {
  return beast::obsolete_reason(beast::int_to_status(status));
}

}  // namespace caravan::http
