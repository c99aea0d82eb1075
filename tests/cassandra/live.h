#pragma once

#include "clients/cql/session.h"
#include "io/loop.h"

namespace caravan::cql {

// Runs `test` in a keyspace of these tests' own.
template <class Test>
void with_session(Test test, Settings settings = {}) {
  run_task([&]() -> Task<> {
    settings.contact_points = {{.port = default_port}};
    Session first(settings);
    co_await first.execute(
        Statement("CREATE KEYSPACE IF NOT EXISTS client WITH replication = "
                  "{'class': 'SimpleStrategy', 'replication_factor': 1}"));
    settings.keyspace = "client";
    Session session(settings);
    co_await test(session);
  });
}

inline Task<> make_table(Session& session, std::string name, std::string columns) {
  co_await session.execute(Statement("DROP TABLE IF EXISTS " + name));
  co_await session.execute(Statement("CREATE TABLE " + name + " (" + columns + ")"));
}

}  // namespace caravan::cql
