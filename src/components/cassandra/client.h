#pragma once

#include <functional>
#include <memory>
#include <string>

#include "clients/cql/session.h"
#include "engine/compiler.h"

// What cassandra:, cql: and the repositories have in common.
namespace caravan::cassandra {

// One session, for all endpoints that reach a cluster in the same way.
struct Client final : Service {
  explicit Client(cql::Settings settings) : session(std::move(settings)) {}
  Task<> stop() override {
    session.close();
    return {};
  }
  cql::Session session;
};

using ClientPtr = std::shared_ptr<Client>;

// The way to a cluster. A CqlSession bean is one of these.
struct ClientOptions {
  // All but `hosts`, `port` and `keyspace`, which each user spells in its own way.
  void describe(OptionTable& table);
  // That of the bean `session` instead, if it is set.
  ClientPtr client(Compiler& compiler) const;

  std::string session;
  std::string hosts;
  int port = cql::default_port;
  std::string keyspace;  // As the server stores it.
  std::string datacenter;
  std::string username;
  std::string password;
  bool uses_tls = false;
  TlsOptions tls;
  enum class Compression : uint8_t { none, lz4 } compression = Compression::none;
};

Option& add_consistency(OptionTable& table, std::string_view name, cql::Consistency& target,
                        std::string_view help);

// Runs `check` as the routes start, which they then do not if it finds a fault, such as a wrong
// password or a missing table. An outage is only logged.
void check_at_start(Compiler& compiler, std::function<Task<>()> check);

// Gives each exchange's write its timestamp. One that is tried again after an outage keeps its
// first, so it cannot overwrite what a later exchange has written meanwhile.
class WriteTimes {
 public:
  int64_t take(Exchange& exchange) const;
  void keep_if_retried(Exchange& exchange, int64_t timestamp, const Error& failure) const;

 private:
  const Bytes property_{"CamelCassandraWriteTime" + std::to_string(cql::next_timestamp())};
};

}  // namespace caravan::cassandra
