#pragma once

#include <string>
#include <vector>

#include "clients/cql/session.h"

namespace caravan::cql {

// The shape of a table.
struct Table {
  // Both names are spelt as the server stores them. Throws Code::bad_message if there is none.
  static Task<Table> read(Session& session, std::string keyspace, std::string name);
  // Creates it if it is missing; otherwise no right to do so is needed. `definition` is the CQL
  // after its name.
  static Task<> ensure(Session& session, std::string keyspace, std::string name,
                       std::string definition);
  // Ends a definition, so that deleted rows are purged within hours.
  static inline const std::string short_lived_rows =
      " WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 10800";

  // `"keyspace"."name"`.
  std::string identifier() const { return quoted(keyspace) + "." + quoted(name); }
  // `token("a", "b")`.
  std::string token_expression() const;

  std::string keyspace;
  std::string name;
  std::vector<Column> partition_key;
  std::vector<Column> clustering_key;
  std::vector<Column> others;  // Regular and static.
};

}  // namespace caravan::cql
