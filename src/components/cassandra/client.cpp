#include "components/cassandra/client.h"

#include "base/error.h"

namespace caravan::cassandra {
namespace {

struct StartCheck final : Service {
  Task<> start() override {
    try {
      co_await check();
    } catch (const Error& failure) {
      if (failure.code() == Code::unavailable) {
        log::warn(route, "Cassandra is unavailable: {}", failure.message());
      } else if (failure.code() == Code::bad_message) {
        throw Error(Code::bad_config, failure.message()).hint(failure.hint()).at(location);
      } else {
        throw failure.at(location);
      }
    }
  }

  std::function<Task<>()> check;
  std::string route;
  Location location;
};

}  // namespace

void ClientOptions::describe(OptionTable& table) {
  table.add("session", session,
            "A CqlSession bean, which then gives all the connection's options.");
  table.add("datacenter", datacenter,
            "Whose nodes to use; by default that of the first to answer.");
  table.add("username", username, "For a cluster that needs a login.");
  table.add("password", password, "That user's password.").secret();
  table.add("ssl", uses_tls, "Use TLS, and verify each node's name or address.");
  table.add("certificatePath", tls.trusted_file,
            "The authorities to trust, as PEM, if not the system's. Implies ssl.");
  table.add("clientCertificatePath", tls.certificate_file,
            "A certificate and its key to present, as PEM. Implies ssl.");
  table.add("compression", compression, {"none", "lz4"}, "How to compress traffic.");
  table.ignore("clusterName");
}

ClientPtr ClientOptions::client(Compiler& compiler) const {
  if (!session.empty()) {
    const auto bean = compiler.bean<ClientOptions>(session, "a CqlSession");
    ClientOptions named = bean ? *bean : ClientOptions();
    if (!keyspace.empty()) named.keyspace = keyspace;
    return named.client(compiler);
  }
  if (hosts.find('@') != std::string::npos)
    throw Error(Code::bad_config, "give the login as the options username and password");
  if (port < 1 || port > UINT16_MAX) throw error(Code::bad_config, "{} is not a port", port);
  // As in Camel, a port after the last host is that of all.
  const std::string list = hosts.empty() ? "localhost" : hosts;
  const uint16_t common_port = Address::parse_list(list, port).back().port;
  cql::Settings settings{.contact_points = Address::parse_list(list, common_port),
                         .keyspace = keyspace,
                         .datacenter = datacenter,
                         .username = username,
                         .password = password,
                         .compresses = compression == Compression::lz4};
  const bool secure = uses_tls || !tls.trusted_file.empty() || !tls.certificate_file.empty();
  std::vector<std::string> identity{keyspace,
                                    datacenter,
                                    username,
                                    password,
                                    tls.trusted_file,
                                    tls.certificate_file,
                                    fmt::format("{} {}", secure, settings.compresses)};
  for (const Address& address : settings.contact_points) identity.push_back(address.str());
  return compiler.shared<Client>(join(identity, "\n"), [&] {
    if (secure) settings.tls = client_tls(tls);
    return std::make_shared<Client>(std::move(settings));
  });
}

Option& add_consistency(OptionTable& table, std::string_view name, cql::Consistency& target,
                        std::string_view help) {
  return table.add(name, target,
                   {"ANY", "ONE", "TWO", "THREE", "QUORUM", "ALL", "LOCAL_QUORUM", "EACH_QUORUM",
                    "SERIAL", "LOCAL_SERIAL", "LOCAL_ONE"},
                   help);
}

void check_at_start(Compiler& compiler, std::function<Task<>()> check) {
  auto service = std::make_shared<StartCheck>();
  service->check = std::move(check);
  service->route = compiler.route_id();
  service->location = compiler.node().location;
  compiler.add_service(std::move(service));
}

int64_t WriteTimes::take(Exchange& exchange) const {
  const Value* kept = exchange.properties.find(property_);
  if (kept == nullptr) return cql::next_timestamp();
  const int64_t timestamp = kept->to_integer();
  exchange.properties.erase(property_);
  return timestamp;
}

void WriteTimes::keep_if_retried(Exchange& exchange, int64_t timestamp,
                                 const Error& failure) const {
  if (failure.code() == Code::unavailable) exchange.properties.set(property_, timestamp);
}

}  // namespace caravan::cassandra
