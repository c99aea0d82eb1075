#include "base/error.h"
#include "components/cassandra/cells.h"
#include "engine/catalog.h"
#include "engine/expressions.h"
#include "model/uri.h"

namespace caravan {
namespace cassandra {
namespace {

// [host:port][/keyspace][/columnFamily][/~key][/!supercolumn][/column]
Selection parse_path(std::string_view path, std::string& hosts) {
  Selection named;
  const auto parts = split(path, '/');
  if (!parts.empty() && !parts[0].empty()) hosts = parts[0];
  for (size_t i = 1; i < parts.size(); ++i) {
    std::string_view part = parts[i];
    if (part.empty()) continue;
    Value* place = take_prefix(part, "~")   ? &named.key
                   : take_prefix(part, "!") ? &named.supercolumn
                                            : &named.column;
    if (place == &named.column && named.column_family.empty()) {
      (named.keyspace.empty() ? named.keyspace : named.column_family) = part;
    } else if (place->is_null() && !part.empty()) {
      *place = part;
    } else {
      throw error(Code::bad_config, "cassandra cannot use '{}' in its path", printable(parts[i]))
          .hint("write cassandra://host:port/keyspace/columnFamily/~key/!supercolumn/column");
    }
  }
  return named;
}

// An option that names a bean. Unless it is set, a bean with the option's own name is used.
struct BeanOption {
  Option& describe(OptionTable& table, std::string_view help) {
    bean = option;
    return table.add(option, bean, help);
  }

  template <class T>
  std::shared_ptr<T> find(Compiler& compiler, std::string_view what) const {
    if (bean == option && !compiler.any_bean(bean, false).has_value()) return nullptr;
    return compiler.bean<T>(bean, what);
  }

  // With no `header`, the default is the body.
  ExpressionPtr extractor(Compiler& compiler, std::string_view header) const {
    if (bean.starts_with("#class:") || compiler.any_bean(bean, false).has_value())
      return compiler.bean<Expression>(bean, "an expression");
    if (bean != option) {
      compiler.warn(error(Code::bad_config, "there is no bean '{}', so the default {} is used",
                          printable(bean), option));
    }
    return expression_from([header](const Exchange& exchange) {
      return header.empty() ? exchange.body : exchange.headers[header];
    });
  }

  std::string_view option;
  std::string bean;
};

struct CassandraDefinition final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table
        .add("path", path, "[//host:port][/keyspace][/columnFamily][/~key][/!supercolumn][/column]")
        .shorthand();
    table.add("cassandraHost", way.hosts, "The nodes to ask first, if the path names none.");
    table.add("cassandraPort", way.port, "Their port.");
    table.add("cassandraTimeout", endpoint.options.timeout, "How long a node may take to answer.");
    add_consistency(table, "cassandraConsistency", endpoint.options.consistency,
                    "The replicas that must answer.");
    format.describe(table,
                    "A data format, which marshals what is stored and unmarshals what is read.");
    table.add("autoCreate", endpoint.creates_tables,
              "Make a missing table, with text names and blob values.");
    way.describe(table);

    keyspace.describe(table, "An expression for the keyspace; if there is none, its header.")
        .producer_only();
    family.describe(table, "The same for the column family.").producer_only();
    key.describe(table, "The same for the key.").producer_only();
    supercolumn.describe(table, "The same for the supercolumn.").producer_only();
    column.describe(table, "The same for the column.").producer_only();
    value.describe(table, "An expression for the value; if there is none, the body.")
        .producer_only();
    batch_creator.describe(table, "A BatchCreator, which makes several inserts of one message.")
        .producer_only();

    polling.describe(table, "A Polling, which gives the queries to poll with.").consumer_only();
    strategy.describe(table, "A PollingStrategy, which chooses the cells to consume.")
        .consumer_only();
    table
        .add("cassandraPollingMaxMessages", poll.most_messages, "The most cells that a poll takes.")
        .at_least(1)
        .consumer_only();
    table
        .add("cassandraPollingMaxKeyRange", poll.most_keys,
             "The most keys that it takes them from.")
        .at_least(1)
        .consumer_only();
    poll.schedule.describe(table);
  }

  void resolve(Compiler& compiler) {
    endpoint.fixed = parse_path(path, way.hosts);
    endpoint.client = way.client(compiler);
    // A route file's own formats are declarations, and a program's are objects.
    const std::any named = compiler.any_bean(format.bean, false);
    const auto* declared = std::any_cast<std::shared_ptr<Node>>(&named);
    endpoint.format = declared != nullptr ? compiler.format(**declared)
                                          : format.find<DataFormat>(compiler, "a data format");
  }

  StepPtr producer(Compiler& compiler) override {
    resolve(compiler);
    return cell_producer(
        compiler, endpoint,
        {keyspace.extractor(compiler, keyspace_header),
         family.extractor(compiler, column_family_header), key.extractor(compiler, key_header),
         supercolumn.extractor(compiler, supercolumn_header),
         column.extractor(compiler, column_header), value.extractor(compiler, "")},
        batch_creator.find<BatchCreator>(compiler, "a batch creator"));
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    resolve(compiler);
    if (endpoint.fixed.column_family.empty()) {
      throw Error(Code::bad_config, "cassandra in `from` needs a keyspace and a column family")
          .hint("write cassandra://host:port/keyspace/columnFamily");
    }
    poll.polling = polling.find<Polling>(compiler, "a Cassandra polling");
    poll.strategy = strategy.find<PollingStrategy>(compiler, "a Cassandra polling strategy");
    if (poll.polling && poll.strategy)
      throw error(Code::bad_config, "use {} or {}, not both", polling.option, strategy.option);
    return cell_consumer(compiler, endpoint, poll);
  }

  std::string path;
  ClientOptions way;
  CellEndpoint endpoint;
  PollOptions poll;
  BeanOption keyspace{"keyspaceExtractor"};
  BeanOption family{"columnFamilyExtractor"};
  BeanOption key{"keyExtractor"};
  BeanOption supercolumn{"superColumnExtractor"};
  BeanOption column{"columnExtractor"};
  BeanOption value{"valueExtractor"};
  BeanOption format{"cassandraDataFormat"};
  BeanOption batch_creator{"batchCreator"};
  BeanOption polling{"cassandraPollingImpl"};
  BeanOption strategy{"cassandraPollingStrategy"};
};

}  // namespace

void add_cql_endpoint(Catalog& catalog);
void add_beans(Catalog& catalog);

}  // namespace cassandra

void add_cassandra_component(Catalog& catalog) {
  catalog.components.add<cassandra::CassandraDefinition>(
      "cassandra", "Stores cells in a Cassandra column family, or consumes and deletes them.");
  cassandra::add_cql_endpoint(catalog);
  cassandra::add_beans(catalog);
}

}  // namespace caravan
