#include "components/cassandra/family.h"

#include <algorithm>

#include "base/error.h"

namespace caravan::cassandra {
namespace {

using Kind = cql::Type::Kind;

// Thrift allowed '-' in names, and CQL does not.
std::string stored_name(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace

Family::Family(cql::Table table) : table_(std::move(table)), names_(table_.partition_key) {
  names_.insert(names_.end(), table_.clustering_key.begin(), table_.clustering_key.end());
  if (table_.partition_key.size() != 1 || depth() < 2 || depth() > 3 || table_.others.size() != 1) {
    throw error(Code::bad_message, "the table {}.{} is not shaped as a column family",
                table_.keyspace, table_.name)
        .hint("it needs (key, column1, value, PRIMARY KEY (key, column1)); cql: takes any table");
  }
  std::vector<std::string> quoted;
  for (const cql::Column& name : names_) quoted.push_back(cql::quoted(name.name));
  const std::string names = join(quoted, ", ");
  const std::string value = cql::quoted(table_.others[0].name);
  insert_ = fmt::format("INSERT INTO {} ({}, {}) VALUES (?, ?, ?{})", table_.identifier(), names,
                        value, is_super() ? ", ?" : "");
  delete_ = fmt::format("DELETE FROM {} USING TIMESTAMP ? WHERE {} = ?", table_.identifier(),
                        join(quoted, " = ? AND "));
  select_ =
      fmt::format("SELECT {0}, {1}, writetime({1}) FROM {2}", names, value, table_.identifier());
}

std::vector<Value> Family::names_of(const Selection& cells) const {
  if (is_super()) return {cells.key, cells.supercolumn, cells.column};
  if (cells.supercolumn.is_null()) return {cells.key, cells.column};
  throw error(Code::bad_message, "the column family {} has no supercolumns", table_.name);
}

std::vector<cql::Sweep::Restriction> Family::restrictions(const Selection& cells,
                                                          bool has_tokens) const {
  const std::vector<Value> wanted = names_of(cells);
  std::vector<cql::Sweep::Restriction> all;
  for (size_t i = 0; i < depth(); ++i) {
    const auto& [name, type] = names_[i];
    if (!wanted[i].is_null()) {
      std::string cell;
      cql::encode(cell, type, storable(type, wanted[i]));
      all.push_back({cql::quoted(name), cql::Interval::only(std::move(cell))});
    } else if (i == 0) {
      all.push_back({table_.token_expression(),
                     cql::Interval::all(has_tokens ? Kind::bigint : Kind::custom)});
    } else {
      all.push_back({cql::quoted(name), cql::Interval::all(type.kind)});
    }
  }
  return all;
}

Value storable(const cql::Type& type, const Value& value) {
  if (value.is_null() || (type.kind != Kind::blob && type.kind != Kind::text)) return value;
  return Value::bytes(value.is_map() || value.is_list() ? value.to_json() : value.to_bytes());
}

Task<std::shared_ptr<const Family>> Families::get(const Selection& cells) {
  const std::pair name(stored_name(cells.keyspace), stored_name(cells.column_family));
  if (const auto found = known_.find(name); found != known_.end()) co_return found->second;
  co_await session_.connect();
  Turns::Ticket turn(loading_);
  co_await turn;
  if (const auto found = known_.find(name); found != known_.end()) co_return found->second;

  if (creates_) {
    const std::string columns =
        cells.supercolumn.is_null()
            ? "(key text, column1 text, value blob, PRIMARY KEY (key, column1))"
            : "(key text, column1 text, column2 text, value blob, PRIMARY KEY (key, column1, "
              "column2))";
    co_await cql::Table::ensure(session_, name.first, name.second,
                                columns + cql::Table::short_lived_rows);
  }
  try {
    cql::Table table = co_await cql::Table::read(session_, name.first, name.second);
    co_return known_[name] = std::make_shared<const Family>(std::move(table));
  } catch (const Error& failure) {
    if (failure.code() != Code::bad_message || !failure.hint().empty()) throw;
    throw failure.hint("letter case counts in these names; autoCreate=true makes a missing table");
  }
}

std::string identity_of(const Selection& cells) {
  std::string identity;
  binary::LittleWriter out(identity);
  binary::write_value(
      out, List{cells.keyspace, cells.column_family, cells.key, cells.supercolumn, cells.column});
  return identity;
}

void describe_cell(Map& headers, const Selection& cell) {
  headers.set(Bytes::fixed(keyspace_header), cell.keyspace);
  headers.set(Bytes::fixed(column_family_header), cell.column_family);
  headers.set(Bytes::fixed(key_header), cell.key);
  headers.set(Bytes::fixed(column_header), cell.column);
  if (cell.supercolumn.is_null()) {
    headers.erase(supercolumn_header);
  } else {
    headers.set(Bytes::fixed(supercolumn_header), cell.supercolumn);
  }
}

}  // namespace caravan::cassandra
