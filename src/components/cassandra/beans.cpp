// The Java classes that Cassandra routes name as beans.

#include "base/error.h"
#include "components/cassandra/cells.h"
#include "engine/catalog.h"
#include "engine/expressions.h"
#include "engine/runtime.h"
#include "languages/simple/path.h"
#include "store/cassandra/key_value.h"

namespace caravan::cassandra {
namespace {

struct ExpressionBean final : BeanDefinition {
  enum class Method : uint8_t { header, body_path, body, constant, property, simple };

  void describe(OptionTable& table) override {
    table
        .add("factoryMethod", method,
             {"headerExpression", "bodyOgnlExpression", "bodyExpression", "constantExpression",
              "exchangePropertyExpression", "simpleExpression"},
             "The kind of expression.")
        .required();
    table.add("0", argument, "Its name, path, value or text. Getters in a path read fields.");
  }

  ExpressionPtr compile(Compiler& compiler) const {
    if (argument.empty() && method != Method::body && method != Method::constant)
      throw Error(Code::bad_config, "ExpressionBuilder needs a constructor argument");
    switch (method) {
      case Method::header:
        return expression_from([name = argument](const Exchange& in) { return in.headers[name]; });
      case Method::body_path:
        return expression_from([path = simple::Path(compiler, argument)](const Exchange& in) {
          return path.read(in.body, in);
        });
      case Method::body:
        return expression_from([](const Exchange& in) { return in.body; });
      case Method::property:
        return expression_from(
            [name = argument](const Exchange& in) { return in.properties[name]; });
      case Method::simple:
        return compiler.simple(argument);
      default:
        return constant_expression(argument);
    }
  }

  std::any build(Compiler& compiler) override {
    return std::const_pointer_cast<Expression>(compile(compiler));
  }

  Method method = Method::header;
  std::string argument;
};

struct ComponentBean final : BeanDefinition {
  void describe(OptionTable& table) override { table.others(settings); }
  std::any build(Compiler& /*compiler*/) override {
    auto component = std::make_shared<ComponentSettings>(ComponentSettings{"cassandra"});
    for (const Node* setting : settings) component->settings.children.push_back(*setting);
    return component;
  }
  Nodes settings;
};

// Null stands for what an endpoint does by itself.
template <class Interface>
struct DefaultBean final : BeanDefinition {
  void describe(OptionTable& /*table*/) override {}
  std::any build(Compiler& /*compiler*/) override { return std::shared_ptr<Interface>(); }
};

struct ListBatchCreatorBean final : BeanDefinition {
  struct Creator final : BatchCreator {
    std::vector<Exchange> create(const Exchange& exchange) override {
      std::vector<Exchange> parts;
      for (const Value& item : exchange.body.to_list()) parts.emplace_back(exchange).body = item;
      return parts;
    }
  };
  void describe(OptionTable& /*table*/) override {}
  std::any build(Compiler& /*compiler*/) override {
    return std::shared_ptr<BatchCreator>(std::make_shared<Creator>());
  }
};

struct SessionBean : BeanDefinition {
  void describe(OptionTable& table) override {
    table.add("hosts", way.hosts, "The nodes to ask first, separated by commas.");
    table.add("port", way.port, "Their port.");
    table.add("keyspace", keyspace, "For tables named without one.");
    way.describe(table);
  }
  std::any build(Compiler& /*compiler*/) override {
    if (!way.session.empty()) throw Error(Code::bad_config, "a CqlSession cannot name another");
    return std::make_shared<ClientOptions>(options());
  }
  const ClientOptions& options() {
    way.keyspace = cql::unquoted(keyspace);
    return way;
  }

  ClientOptions way;
  std::string keyspace;
};

struct Repository final : Service {
  Task<> stop() override {
    store->close();
    return {};
  }
  ClientPtr client;
  std::unique_ptr<store::CassandraKeyValue> store;
};

template <bool idempotent>
struct RepositoryBean final : SessionBean {
  void describe(OptionTable& table) override {
    SessionBean::describe(table);
    table.add("0", way.session, "The session, as a constructor argument.");
    table.add("name", place.name, "Tells this repository from others in the table.").alias("1");
    table.add("table", place.table, "Created if it is missing.");
    table.add("ttl", place.ttl_seconds, "Seconds until an entry expires; 0 is never.").at_least(0);
    add_consistency(table, "readConsistencyLevel", place.reads, "The replicas that a read asks.");
    add_consistency(table, "writeConsistencyLevel", place.writes, "Those that confirm a write.");
    table.add("pkColumns", key_columns, "Only NAME,KEY is possible.");
    // Open groups are always recovered, and hold only plain data.
    if (!idempotent) table.ignore("useRecovery recoveryInterval allowSerializedHeaders");
  }

  std::any build(Compiler& compiler) override {
    if (!key_columns.empty() && to_lower(join(key_columns, ",")) != "name,key")
      throw Error(Code::bad_config, "pkColumns can only be NAME,KEY");
    auto repository = std::make_shared<Repository>();
    repository->client = options().client(compiler);
    cql::Session& session = repository->client->session;
    if (session.settings().keyspace.empty())
      throw Error(Code::bad_config, "a Cassandra repository needs a keyspace");
    place.table = cql::unquoted(place.table);
    repository->store = (idempotent ? store::shared_keys : store::owned_key_value)(session, place);

    // Any route may name this bean, and its session belongs to one loop.
    compiler.runtime().use_one_loop();
    compiler.add_service(repository);
    check_at_start(compiler, [repository] { return repository->store->open(); });
    return std::shared_ptr<store::KeyValue>(repository, repository->store.get());
  }

  store::CassandraPlace place{.table = idempotent ? "CAMEL_IDEMPOTENT" : "caravan_aggregation",
                              .name = "DEFAULT"};
  std::vector<std::string> key_columns;
};

}  // namespace

void add_beans(Catalog& catalog) {
  auto& beans = catalog.beans;
  beans.add<ExpressionBean>("ExpressionBuilder", "An expression, such as a cassandra: extractor.");
  beans.add<ComponentBean>("CassandraComponent", "Default options for cassandra: endpoints.");
  beans.add<DefaultBean<Polling>>("DefaultCassandraPolling", "How cassandra: polls by itself.");
  beans.add<DefaultBean<BatchCreator>>("DefaultBatchCreator", "One insert for each message.");
  beans.add<ListBatchCreatorBean>("ListBatchCreator", "One insert for each item of a list body.");
  beans.add<SessionBean>("CqlSession", "The way to a Cassandra cluster.");
  for (const auto* name : {"CassandraIdempotentRepository", "NamedCassandraIdempotentRepository"})
    beans.add<RepositoryBean<true>>(name, "Idempotent keys in Cassandra, which processes share.");
  for (const auto* name : {"CassandraAggregationRepository", "NamedCassandraAggregationRepository"})
    beans.add<RepositoryBean<false>>(name, "Open groups in Cassandra, for one process at a time.");
}

}  // namespace caravan::cassandra
