#include "components/cassandra/cql.h"

#include "base/error.h"
#include "engine/catalog.h"
#include "model/uri.h"

namespace caravan::cassandra {
namespace {

struct CqlDefinition final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("address", address, "host1,host2[:port][/keyspace], or bean:NAME for a CqlSession.")
        .shorthand();
    table.add("hosts", way.hosts, "The nodes to ask first, if not in the address.");
    table.add("port", way.port, "Their port.");
    table.add("keyspace", keyspace, "For tables named without one.");
    table.add("beanRef", bean, "A CqlSession bean, if not in the address.");
    table.add("cql", endpoint.query,
              "The statement. The header CamelCqlQuery replaces it. Its variables take a list body "
              "by position, a map body by name, or any other body as their one value.");
    table.add("prepareStatements", endpoint.prepares,
              "If false, the statement is not checked at the start, and is prepared only if it has "
              "variables.");
    add_consistency(table, "consistencyLevel", endpoint.options.consistency,
                    "The replicas that must answer.");
    add_consistency(table, "serialConsistencyLevel", endpoint.options.serial_consistency,
                    "SERIAL or LOCAL_SERIAL, for statements with IF.");
    table.add("resultSetConversionStrategy", conversion,
              "The body is ALL the rows, the first ONE, or at most n with LIMIT_n.");
    table.add("requestTimeout", endpoint.options.timeout, "How long a node may take to answer.");
    table.add("pageSize", endpoint.options.page_size, "The most rows to fetch at once.")
        .at_least(1);
    way.describe(table);

    table
        .add("table", scan.table,
             "Instead of polling, read this table once, a message for each row.")
        .consumer_only();
    table.add("columns", scan.columns, "Its columns to read; by default all.").consumer_only();
    table.add("parallelism", scan.parallelism, "How many of its token ranges to read at once.")
        .at_least(1)
        .consumer_only();
    schedule.describe(table);
    table.needs_java("loadBalancingPolicyClass extraTypeCodecs");
  }

  void read_conversion() {
    std::string_view text = conversion;
    const bool limited = take_prefix(text, "LIMIT_");
    endpoint.gives_one_row = conversion == "ONE";
    const int64_t limit = limited                  ? parse_integer(text).value_or(0)
                          : endpoint.gives_one_row ? 1
                                                   : 0;
    if (limit > 0) {
      endpoint.most_rows = limit;
    } else if (conversion.starts_with('#')) {
      throw Error(Code::bad_config, "resultSetConversionStrategy cannot be a bean")
          .hint("rows are maps, which later steps can reshape");
    } else if (conversion != "ALL") {
      throw error(Code::bad_config, "resultSetConversionStrategy is ALL, ONE or LIMIT_n, not '{}'",
                  printable(conversion));
    }
  }

  void resolve(Compiler& compiler) {
    read_conversion();
    std::string_view text = address;
    if (take_prefix(text, "bean:")) {
      bean = text;
    } else {
      const size_t slash = std::min(text.find('/'), text.size());
      if (slash > 0) way.hosts = text.substr(0, slash);
      if (slash + 1 < text.size()) keyspace = text.substr(slash + 1);
    }
    if (!bean.empty()) way.session = bean;
    way.keyspace = cql::unquoted(keyspace);
    endpoint.client = way.client(compiler);
  }

  StepPtr producer(Compiler& compiler) override {
    resolve(compiler);
    return cql_producer(compiler, endpoint);
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    if (endpoint.query.empty() == scan.table.empty())
      throw Error(Code::bad_config,
                  "cql in `from` needs either 'cql', to poll, or 'table', to scan");
    resolve(compiler);
    return scan.table.empty() ? cql_consumer(compiler, endpoint, schedule)
                              : scan_consumer(compiler, endpoint, scan);
  }

  std::string address;
  std::string keyspace;
  std::string bean;
  std::string conversion = "ALL";
  ClientOptions way;
  CqlEndpoint endpoint;
  ScanOptions scan;
  PollSchedule schedule;
};

}  // namespace

Task<Value> CqlEndpoint::run(const cql::Statement& statement,
                             std::optional<int64_t> timestamp) const {
  cql::Options timed = options;
  timed.timestamp = timestamp;
  const List rows = co_await client->session.all_rows(statement, std::move(timed), most_rows);
  if (!gives_one_row) co_return rows;
  co_return rows.empty() ? Value() : rows[0];
}

void add_cql_endpoint(Catalog& catalog) {
  catalog.components.add<CqlDefinition>(
      "cql", "Runs CQL statements on Cassandra or ScyllaDB, polls a query, or scans a table.");
}

}  // namespace caravan::cassandra
