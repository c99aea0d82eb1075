#pragma once

#include <map>
#include <optional>

#include "caravan/cassandra.h"
#include "clients/cql/sweep.h"
#include "clients/cql/table.h"

namespace caravan::cassandra {

// A Thrift column family, as the table (key, column, value) or (key, supercolumn, column, value).
// The names and types of these are the table's own.
class Family {
 public:
  // Throws Code::bad_message if the table has another shape.
  explicit Family(cql::Table table);

  bool is_super() const { return names_.size() == 3; }
  // How many cells name a value: key, supercolumn if there is one, and column.
  size_t depth() const { return names_.size(); }

  // Takes the names, then the value.
  const std::string& insert_query() const { return insert_; }
  // Takes a timestamp, then the names.
  const std::string& delete_query() const { return delete_; }
  // Gives the names, the value and its timestamp.
  const std::string& select_query() const { return select_; }

  // Each throws Code::bad_message if `cells` does not suit this family.
  std::vector<Value> names_of(const Selection& cells) const;
  std::vector<cql::Sweep::Restriction> restrictions(const Selection& cells, bool has_tokens) const;

 private:
  cql::Table table_;
  std::vector<cql::Column> names_;
  std::string insert_;
  std::string delete_;
  std::string select_;
};

// `value` as a column of that type takes it: anything can be stored as a blob or as text.
Value storable(const cql::Type& type, const Value& value);

// The families that an endpoint has met.
class Families {
 public:
  Families(cql::Session& session, bool creates) : session_(session), creates_(creates) {}

  // Throws Code::bad_message if there is no such table.
  Task<std::shared_ptr<const Family>> get(const Selection& cells);

 private:
  cql::Session& session_;
  bool creates_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const Family>> known_;
  Turns loading_;
};

// Equal for selections that name the same cells.
std::string identity_of(const Selection& cells);
// Sets the five headers.
void describe_cell(Map& headers, const Selection& cell);

}  // namespace caravan::cassandra
