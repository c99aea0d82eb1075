#pragma once

#include <string>
#include <vector>

#include "clients/cql/session.h"

namespace caravan::cql {

// The shape of a table.
struct Table {
  // Both names are spelt as the server stores them. Throws Code::bad_message if there is none.
  static Task<Table> read(Session& session, std::string keyspace, std::string name);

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
