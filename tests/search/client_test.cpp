#include <gtest/gtest.h>

#include <set>

#include "clients/search/bulk_writer.h"
#include "clients/search/document.h"
#include "io/loop.h"
#include "support/errors.h"

namespace caravan::search {
namespace {

const Bytes page(R"({ "_scroll_id" : "s", "hits" : { "total" : {"value":2}, "hits" : [
  {"_id":"a\"\u00e9", "_routing":"r", "_source": { "t" : "}\\", "n":[1.10, {"_id":"x"}] }, "sort":[1]},
  {"_source":{},"_id":7} ] } })");

TEST(SearchPage, KeepsEachSourceAsItWasStored) {
  std::vector<Hit> hits;
  const Value rest = parse_page(page, hits);
  EXPECT_EQ(rest.to_json().view(), R"({"_scroll_id":"s","total":{"value":2}})");
  ASSERT_EQ(hits.size(), 2U);
  EXPECT_EQ(hits[0].id.view(), "a\"\xC3\xA9");
  EXPECT_EQ(hits[0].routing.view(), "r");
  EXPECT_EQ(hits[0].source.view(), R"({ "t" : "}\\", "n":[1.10, {"_id":"x"}] })");
  EXPECT_EQ(hits[1].id.view(), "7");
}

TEST(SearchPage, IsRefusedWhereverItIsCutShort) {
  for (size_t size = 0; size < page.size(); ++size) {
    std::vector<Hit> hits;
    EXPECT_THROW(parse_page(Bytes(page.view().substr(0, size)), hits), Error) << size;
  }
}

TEST(IdMaker, NeverRepeats) {
  std::set<std::string> ids;
  for (const IdMaker& maker : {IdMaker(), IdMaker()}) {
    for (uint64_t number = 0; number < 5000; ++number) ids.insert(maker.id(number * number).str());
  }
  EXPECT_EQ(ids.size(), 10'000U);
}

// The change indexer depends on this, and no route sends a version.
TEST(BulkWriter, SendsExternalVersionsAndCountsAStaleOneAsDone) {
  run_task([]() -> Task<> {
    const auto listener = listen({});
    Client client({.nodes = {listener->address()}});
    BulkWriter writer(client, {});
    Task<Written> stale = writer.write(
        {.index = Bytes("i"), .id = Bytes("1"), .document = Bytes("{\n}"), .version = 5});
    Task<Written> removed = writer.write(
        {.action = Write::Action::remove, .index = Bytes("i"), .id = Bytes("2"), .version = 6});

    const auto connection = co_await listener->accept();
    const std::string body =
        R"({"index":{"_index":"i","_id":"1","version":5,"version_type":"external_gte"}})"
        "\n{ }\n"
        R"({"delete":{"_index":"i","_id":"2","version":6,"version_type":"external_gte"}})"
        "\n";
    while (connection->input().find("delete") == std::string_view::npos)
      co_await connection->receive();
    EXPECT_TRUE(connection->input().ends_with(body)) << connection->input();
    connection->output() =
        "HTTP/1.1 200 OK\r\n\r\n"
        R"({"items":[{"index":{"status":409}},{"delete":{"status":404}}]})";
    co_await connection->finish(1s);
    EXPECT_FALSE((co_await stale).error);
    EXPECT_FALSE((co_await removed).error);
  });
}

}  // namespace
}  // namespace caravan::search
