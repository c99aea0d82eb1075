#pragma once

#include <string>
#include <string_view>

namespace caravan::cql {

// What can be told from a statement's text. In doubt it is taken not to be idempotent.
struct Traits {
  static Traits of(std::string_view query);

  bool reads = false;        // SELECT.
  bool writes = false;       // INSERT, UPDATE, DELETE or BATCH.
  bool conditional = false;  // A write with IF.
  bool idempotent = false;   // Running it twice with one timestamp is as running it once.
  bool has_brackets = false;
  std::string table;  // The first that it names, without the keyspace.
};

// `name` as an identifier, whatever it holds.
std::string quoted(std::string_view name);
// What an identifier stands for: its lower case, unless it is in double quotes.
std::string unquoted(std::string_view identifier);

}  // namespace caravan::cql
