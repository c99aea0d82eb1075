#pragma once

#include "cdc/change.h"

namespace caravan::cdc {

// What a cluster knows of one table's log: its options, generations and streams.
class Log {
 public:
  // The streams of one vnode or tablet, which one query reads.
  using Group = std::vector<std::string>;

  // Names are spelt as the server stores them. `metadata_keyspace` stands in for Scylla's system
  // keyspaces, unless it is empty.
  Log(cql::Session& session, std::string keyspace, std::string table,
      std::string metadata_keyspace);

  // Throws Code::bad_config if the table is missing or logs nothing. Call it before the rest.
  Task<> open();
  // Reads the base table's columns again.
  Task<> describe();

  // When each generation begins, in microseconds, oldest first.
  Task<std::vector<int64_t>> generations();
  // Always in the same order.
  Task<std::vector<Group>> streams(int64_t generation);
  // One page of the changes in [from, to).
  Task<cql::Result> read(const Group& group, int64_t from, int64_t to, cql::Options options);

  cql::Session& session() const { return session_; }
  const std::shared_ptr<const BaseTable>& table() const { return table_; }
  std::string identifier() const;
  // How long rows stay in the log, in seconds; 0 is for ever.
  int64_t ttl() const { return ttl_; }
  // One of the table's `cdc` options, in lower case; empty if it is not set.
  std::string option(std::string_view name) const { return to_lower(options_[name].view()); }
  // An error that gives the statement to set an option.
  Error needs(std::string_view what, std::string_view name, std::string_view value) const;

 private:
  std::string system_table(std::string_view keyspace, std::string_view name) const;
  Task<cql::Result> ask(std::string query, List values, std::string paging_state = {});
  Task<> each_cell(std::string query, List values, std::function<void(const Value&)> visit);

  cql::Session& session_;
  std::shared_ptr<const BaseTable> table_;
  std::string metadata_keyspace_;
  Map options_;
  int64_t ttl_ = 0;
  bool has_tablets_ = false;
  std::string query_;
};

}  // namespace caravan::cdc
