// The CQL client against a real Cassandra.

#include <set>

#include "cassandra/live.h"
#include "clients/cql/interval.h"
#include "clients/cql/scan.h"
#include "clients/cql/token.h"
#include "store/cassandra/key_value.h"
#include "support/errors.h"

namespace caravan::cql {
namespace {

TEST(LiveClient, OverlappingWritesTakeEffectInOrderAndAllPagesAreRead) {
  with_session(
      [](Session& session) -> Task<> {
        co_await make_table(session, "pages", "k int PRIMARY KEY, n int, padding text");
        const auto insert =
            co_await session.prepare("INSERT INTO pages (k, n, padding) VALUES (?, ?, ?)");
        std::vector<Task<Result>> writes;
        for (int n = 0; n < 3000; ++n)
          writes.push_back(session.execute(Statement(insert, {n % 300, n, std::string(500, 'x')})));
        for (auto& write : writes) co_await write;

        const List rows =
            co_await session.all_rows(Statement("SELECT * FROM pages"), {.page_size = 7});
        EXPECT_EQ(rows.size(), 300);
        for (const Value& row : rows)
          EXPECT_EQ(row["n"].to_integer(), row["k"].to_integer() + 2700);

        TableScan scan(session, co_await Table::read(session, "client", "pages"), {});
        std::multiset<int64_t> keys;
        while (const auto page = co_await scan.next()) {
          for (size_t i = 0; i < page->size(); ++i) keys.insert(page->value(i, "k").to_integer());
        }
        EXPECT_EQ(keys.size(), 300);
        EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), 300);
      },
      {.compresses = true});
}

TEST(LiveClient, TokensOfCompositeKeysAreTheServers) {
  with_session([](Session& session) -> Task<> {
    co_await make_table(session, "tokens", "a blob, b int, v int, PRIMARY KEY ((a, b))");
    const auto insert = co_await session.prepare("INSERT INTO tokens (v, b, a) VALUES (0, ?, ?)");
    const auto select =
        co_await session.prepare("SELECT token(a, b) FROM tokens WHERE a = ? AND b = ?");
    std::string key;
    for (int length = 0; length < 40; ++length, key += static_cast<char>(length * 91)) {
      const Statement write(insert, {-length, Value::bytes(Bytes(key))});
      co_await session.execute(write);
      const Result read =
          co_await session.execute(Statement(select, {Value::bytes(Bytes(key)), -length}));
      EXPECT_EQ(write.token(), read.value(0, 0).to_integer());
    }
  });
}

TEST(LiveClient, ConditionsBatchesTimestampsAndUnsetValues) {
  with_session([](Session& session) -> Task<> {
    co_await make_table(session, "cells", "k int, c int, a text, b text, PRIMARY KEY (k, c)");
    const auto claim =
        co_await session.prepare("INSERT INTO cells (k, c) VALUES (0, 0) IF NOT EXISTS");
    EXPECT_TRUE((co_await session.execute(Statement(claim))).applied());
    EXPECT_FALSE((co_await session.execute(Statement(claim))).applied());

    const auto insert =
        co_await session.prepare("INSERT INTO cells (k, c, a, b) VALUES (1, ?, ?, ?)");
    const Batch batch{
        Batch::Kind::logged,
        {Statement(insert, {1, "a", "b"}), Statement("INSERT INTO cells (k, c) VALUES (1, 2)")}};
    co_await session.execute(batch, {.timestamp = 10});
    co_await session.execute(Statement(insert, {1}).add_raw(std::nullopt).add_unset(),
                             {.timestamp = 11});
    const Result rows =
        co_await session.execute(Statement("SELECT a, b, writetime(b) FROM cells WHERE k = 1"));
    EXPECT_EQ(rows.size(), 2);
    EXPECT_EQ(rows.cells(0)[0], std::nullopt);
    EXPECT_EQ(rows.cells(0)[1], "b");
    EXPECT_EQ(rows.value(0, 2).to_integer(), 10);
  });
}

TEST(LiveClient, ValuesBoundForOldTypesAreNeverWrittenToANewTable) {
  with_session([](Session& session) -> Task<> {
    const std::string query = "INSERT INTO remade (k, v) VALUES (1, ?)";
    co_await make_table(session, "remade", "k int PRIMARY KEY, v int");
    const Statement write(co_await session.prepare(query), {7});
    co_await make_table(session, "remade", "k int PRIMARY KEY, v int, more int");
    co_await session.execute(write);

    co_await make_table(session, "remade", "k int PRIMARY KEY, v float");
    Task<Result> stale = session.execute(write);
    co_await ends_within(stale, 20s);
    EXPECT_FAILS_WITH(stale.get(), "the table remade has changed");
    co_await session.execute(Statement(co_await session.prepare(query), {7}));
    EXPECT_EQ((co_await session.execute(Statement("SELECT v FROM remade"))).value(0, 0),
              Value(7.0));
  });
}

TEST(LiveClient, IntervalsAreCutInTheServersOrder) {
  with_session([](Session& session) -> Task<> {
    using Kind = Type::Kind;
    for (const Kind kind :
         {Kind::smallint, Kind::timestamp, Kind::date, Kind::time, Kind::uuid, Kind::timeuuid}) {
      const std::string type = Type{kind}.str();
      co_await make_table(session, "cuts_" + type, "k int, c " + type + ", PRIMARY KEY (k, c)");
      const auto insert =
          co_await session.prepare("INSERT INTO cuts_" + type + " (k, c) VALUES (0, ?)");
      std::vector<std::string> cuts;
      // The second part of a UUID's range holds the time-based ones.
      const std::function<void(const Interval&, int)> cut = [&](const Interval& whole, int depth) {
        const auto parts = whole.divide();
        for (size_t i = 0; i < parts.size(); ++i) {
          if (i > 0) cuts.push_back(*parts[i].low());
          if (depth < 3 ? i == 1 || i == 4 : i == 1) cut(parts[i], depth + 1);
        }
      };
      cut(Interval::all(kind), 0);
      Batch batch;
      for (const std::string& cell : cuts)
        batch.statements.push_back(Statement(insert).add_raw(cell));
      co_await session.execute(batch);
      const Result rows = co_await session.execute(Statement("SELECT c FROM cuts_" + type));
      std::vector<std::string> sorted;
      for (size_t i = 0; i < rows.size(); ++i) sorted.emplace_back(*rows.cells(i)[0]);
      EXPECT_GT(cuts.size(), 50);
      EXPECT_TRUE(sorted == cuts) << type;
    }
  });
}

TEST(LiveState, WritesApplyInOrderAndScansPassDeletedKeys) {
  with_session([](Session& session) -> Task<> {
    co_await session.execute(Statement("DROP TABLE IF EXISTS state"));
    const auto state = store::owned_key_value(session, {.table = "state", .name = "a"});
    std::vector<Task<>> writes;
    writes.push_back(
        state->write({{"p/1", "z"}, {"p/2", "gone"}, {"p/\xff", ""}, {"p0", "other"}}));
    writes.push_back(state->put("p/1", "a"));
    writes.push_back(state->erase("p/2"));
    for (Task<>& write : writes) co_await write;
    EXPECT_EQ(co_await state->get("p/1"), "a");
    EXPECT_EQ(co_await state->get("p/2"), std::nullopt);

    const auto bury = co_await session.prepare("DELETE FROM state WHERE name = 'a' AND key IN ?");
    for (int batch = 0; batch < 11; ++batch) {
      List keys;
      for (int i = 0; i < 10'000; ++i)
        keys.push_back(Value::bytes(Bytes(fmt::format("p/3{}", batch * 10'000 + i))));
      co_await session.execute(Statement(bury, {keys}));
    }
    using Entries = std::vector<store::KeyValue::Entry>;
    EXPECT_EQ(co_await state->scan("p/", "", 1), (Entries{{"p/1", "a"}}));
    EXPECT_EQ(co_await state->scan("p/", "p/1", 9), (Entries{{"p/\xff", ""}}));
    EXPECT_EQ(co_await state->scan("p/", "p/\xff", 9), Entries{});
  });
}

}  // namespace
}  // namespace caravan::cql
