#include "clients/cql/table.h"

#include <algorithm>

#include "base/error.h"

namespace caravan::cql {
namespace {

// None if there is no such table.
Task<List> column_roles(Session& session, const Table& table) {
  const auto select = co_await session.prepare(
      "SELECT column_name, kind FROM system_schema.columns "
      "WHERE keyspace_name = ? AND table_name = ?");
  co_return co_await session.all_rows(Statement(select, {table.keyspace, table.name}),
                                      {.consistency = Consistency::local_one});
}

}  // namespace

Task<> Table::ensure(Session& session, std::string keyspace, std::string name,
                     std::string definition) {
  const Table table{std::move(keyspace), std::move(name)};
  if (!(co_await column_roles(session, table)).empty()) co_return;
  const Statement create("CREATE TABLE IF NOT EXISTS " + table.identifier() + " " + definition);
  co_await session.execute(create, {.idempotent = true});
}

Task<Table> Table::read(Session& session, std::string keyspace, std::string name) {
  Table table{std::move(keyspace), std::move(name)};
  const List roles = co_await column_roles(session, table);
  if (roles.empty()) {
    throw error(Code::bad_message, "the table {}.{} does not exist", printable(table.keyspace),
                printable(table.name));
  }
  // The schema tables give types only as text, so those come from a statement.
  const auto everything = co_await session.prepare_anew("SELECT * FROM " + table.identifier());

  // `SELECT *` lists the key columns first, in their order.
  for (const Column& column : everything->columns) {
    const auto* role = std::ranges::find_if(
        roles, [&](const Value& row) { return column.name == row["column_name"].view(); });
    const Value kind = role == roles.end() ? Value() : (*role)["kind"];
    (kind.view() == "partition_key" ? table.partition_key
     : kind.view() == "clustering"  ? table.clustering_key
                                    : table.others)
        .push_back(column);
  }
  co_return table;
}

std::string Table::token_expression() const {
  std::vector<std::string> names;
  for (const Column& column : partition_key) names.push_back(quoted(column.name));
  return "token(" + join(names, ", ") + ")";
}

}  // namespace caravan::cql
