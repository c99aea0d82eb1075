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
void feed(Parser& parser, Connection& connection, size_t limit) {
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

}  // namespace caravan::http
