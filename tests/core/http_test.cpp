#include <gtest/gtest.h>

#include <deque>

#include "io/http/client.h"
#include "io/http/gzip.h"
#include "io/http/url.h"
#include "io/loop.h"
#include "io/timer.h"
#include "support/errors.h"

namespace caravan::http {
namespace {

const std::string hello = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello";

// Answers each request with the next reply, a few bytes at a time. A reply that ends in "<close>"
// then closes the connection.
struct Scripted {
  explicit Scripted(std::deque<std::string> script) : replies(std::move(script)) {}

  Task<> accept() {
    for (;; ++connections) tasks.add(serve(co_await listener->accept()));
  }

  Task<> serve(std::unique_ptr<Connection> connection) {
    while (co_await connection->receive()) {
      if (!connection->input().ends_with(request_end)) continue;
      requests.emplace_back(connection->input());
      connection->consume(connection->input().size());
      const std::string reply = replies.front();
      replies.pop_front();
      const std::string_view bytes = std::string_view(reply).substr(0, reply.find("<close>"));
      for (size_t at = 0; at < bytes.size(); at += 7) {
        connection->output() += bytes.substr(at, 7);
        co_await connection->drain();
        co_await breathe();
      }
      if (bytes.size() < reply.size()) co_return;
    }
  }

  std::deque<std::string> replies;
  std::string request_end = "\r\n\r\n";
  std::vector<std::string> requests;
  int connections = 0;
  std::unique_ptr<Listener> listener = listen({});
  Tasks tasks;
  Task<> accepting = accept();
};

Task<std::optional<Code>> failure_code(Task<Response> sending) {
  try {
    co_await sending;
  } catch (const Error& failure) {
    co_return failure.code();
  }
  co_return std::nullopt;
}

std::string gzip_reply(const std::string& body) {
  const std::string packed = gzip(body);
  return "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: " +
         std::to_string(packed.size()) + "\r\n\r\n" + packed;
}

TEST(HttpClient, ReadsEveryFramingOnOneConnection) {
  run_task([]() -> Task<> {
    Scripted server(
        {hello, "HTTP/1.1 100 Continue\r\n\r\n" + hello, gzip_reply("hello"),
         "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n",
         "HTTP/1.1 200 OK\r\n\r\nhello<close>"});
    server.replies.emplace_front("HTTP/1.1 404 Not Found\r\nContent-Length: 99\r\n\r\n");
    Client client({.address = server.listener->address()});
    EXPECT_EQ((co_await client.send({.method = "HEAD"})).status, 404);
    for (int i = 0; i < 5; ++i) EXPECT_EQ((co_await client.send({})).body.view(), "hello") << i;
    EXPECT_EQ(server.connections, 1);
  });
}

TEST(HttpClient, TellsNeverSentFromOutcomeUnknown) {
  run_task([]() -> Task<> {
    Client nobody({.address = listen({})->address()});
    EXPECT_EQ(co_await failure_code(nobody.send({})), Code::unavailable);

    Scripted server(
        {"<close>", hello.substr(0, hello.size() - 1) + "<close>", "SSH-2.0\r\n\r\n", ""});
    Client client({.address = server.listener->address(), .timeout = 200ms});
    for (int i = 0; i < 4; ++i)
      EXPECT_EQ(co_await failure_code(client.send({})), Code::unknown_outcome);
    EXPECT_EQ(server.requests.size(), 4U);
  });
}

TEST(HttpClient, OnlyARepeatableRequestIsSentAgainWhenAKeptConnectionDies) {
  run_task([]() -> Task<> {
    Scripted server({hello, "<close>", hello, "<close>"});
    Client client({.address = server.listener->address()});
    co_await client.send({});
    EXPECT_EQ((co_await client.send({}, true)).status, 200);
    EXPECT_EQ(co_await failure_code(client.send({})), Code::unknown_outcome);
    EXPECT_EQ(server.requests.size(), 4U);
  });
}

TEST(HttpClient, RequestsBeyondThePoolWaitForAConnection) {
  run_task([]() -> Task<> {
    Scripted server(std::deque(6, hello));
    Client client({.address = server.listener->address(), .max_connections = 2});
    std::vector<Task<Response>> all;
    for (int i = 0; i < 6; ++i) all.push_back(client.send({}));
    for (auto& one : all) EXPECT_EQ((co_await one).status, 200);
    EXPECT_EQ(server.connections, 2);
  });
}

TEST(HttpClient, RefusesAReplyOverTheLimitPackedOrNot) {
  run_task([]() -> Task<> {
    Scripted server(
        {gzip_reply(std::string(5000, 'x')), "HTTP/1.1 200 OK\r\nContent-Length: 101\r\n\r\n"});
    Client client({.address = server.listener->address(), .max_reply_bytes = 100});
    for (int i = 0; i < 2; ++i)
      EXPECT_EQ(co_await failure_code(client.send({})), Code::bad_message);
  });
}

TEST(HttpClient, SendsAStreamOfUnknownSizeInChunks) {
  struct Twice final : Stream, Reader {
    std::unique_ptr<Reader> open() const override { return std::make_unique<Twice>(); }
    Bytes next() override { return Bytes(count++ < 2 ? "abc" : ""); }
    int count = 0;
  };
  run_task([]() -> Task<> {
    Scripted server({hello});
    server.request_end = "0\r\n\r\n";
    Client client({.address = server.listener->address()});
    co_await client.send({.method = "PUT", .body = std::shared_ptr<const Stream>(new Twice)});
    EXPECT_TRUE(
        contains(server.requests.at(0), "chunked\r\n\r\n3\r\nabc\r\n3\r\nabc\r\n0\r\n\r\n"));
  });
}

TEST(HttpClient, TextCannotForgeALine) {
  EXPECT_FAILS_WITH(Headers().add("X", "a\r\nY: b"), "control character");
  EXPECT_FAILS_WITH(Headers().add("X: y", "a"), "cannot be the name");
  run_task([]() -> Task<> {
    Scripted server({});
    Client client({.address = server.listener->address()});
    EXPECT_EQ(co_await failure_code(client.send({.target = "/ HTTP/1.1\r\n"})), Code::bad_message);
  });
}

TEST(Url, SeparatesTheLoginFromWhatIsLogged) {
  const Url url = Url::parse("HTTPS://ann:p%2Fw@x@[::1]?q=1#part");
  EXPECT_EQ(url.user, "ann");
  EXPECT_EQ(url.password, "p/w@x");
  EXPECT_EQ(url.origin(), "https://[::1]:443");
  EXPECT_EQ(url.target, "/?q=1");
  EXPECT_FAILS_WITH(Url::parse("http:///path"), "needs a host");
}

}  // namespace
}  // namespace caravan::http
