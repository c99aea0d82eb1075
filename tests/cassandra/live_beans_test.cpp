// A program's own batch creators and polling, against a real Cassandra.

#include "caravan/cassandra.h"
#include "cassandra/live.h"
#include "support/routes.h"

namespace caravan::cassandra {
namespace {

// A cell for each letter of the body, under that letter as its key.
struct Letters final : BatchCreator {
  std::vector<Exchange> create(const Exchange& exchange) override {
    std::vector<Exchange> cells;
    for (const char letter : exchange.body.view()) {
      cells.push_back({.body = std::string(2, letter)});
      cells.back().headers.set(key_header, std::string(1, letter));
    }
    return cells;
  }
};

struct UrgentFirst final : PollingStrategy {
  std::vector<Selection> select(const Selection& endpoint) override {
    std::vector<Selection> chosen(2, endpoint);
    chosen[0].key = "c";
    chosen[1].key = "a";
    return chosen;
  }
};

struct MarkAsRead final : Polling {
  Query poll(const Selection& endpoint, size_t /*most*/) override {
    return {"SELECT * FROM client." + endpoint.column_family + " WHERE value = ? ALLOW FILTERING",
            {"bb"}};
  }
  Exchange to_exchange(const Map& row) override { return {.body = row["key"]}; }
  std::optional<Query> on_success(const Map& row) override {
    return Query{"UPDATE client.letters SET value = 'read' WHERE key = ? AND column1 = ?",
                 {row["key"], row["column1"]}};
  }
};

struct LiveBeans : RoutesTest {
  Bodies consume(const std::string& option) {
    renew();
    context->registry()
        .bind<PollingStrategy>("urgent", std::make_shared<UrgentFirst>())
        .bind<Polling>("mark", std::make_shared<MarkAsRead>());
    start([&](RouteBuilder& routes) {
      routes.from("cassandra:/client/letters?initialDelay=0&delay=1&repeatCount=3&" + option)
          .to("mock:out");
    });
    EXPECT_TRUE(context->wait().ok());
    return bodies("out");
  }
};

TEST_F(LiveBeans, BatchCreatorStrategyAndPollingAreFoundByName) {
  cql::with_session([](cql::Session& session) {
    return make_table(session, "letters",
                      "key text, column1 int, value text, PRIMARY KEY (key, column1)");
  });
  context->registry().bind<BatchCreator>("letters", std::make_shared<Letters>());
  start([](RouteBuilder& routes) {
    routes.from("direct:in").to("cassandra:/client/letters/7?batchCreator=letters");
  });
  const Exchange reply = context->producer().send("direct:in", Exchange{.body = "abc"});
  EXPECT_EQ(reply.body, Value(List{"aa", "bb", "cc"}));
  EXPECT_EQ(reply.headers["camel-cassandra-batch-size"], Value(3));

  EXPECT_EQ(consume("cassandraPollingStrategy=urgent"), (Bodies{"cc", "aa"}));
  EXPECT_EQ(consume("cassandraPollingImpl=mark"), Bodies{"b"});
  EXPECT_EQ(consume(""), Bodies{"read"});
}

}  // namespace
}  // namespace caravan::cassandra
