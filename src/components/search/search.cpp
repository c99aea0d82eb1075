#include "components/search/search.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/plan.h"
#include "io/http/url.h"

namespace caravan {
namespace search {
namespace {

// Whether some endpoint of a cluster takes its index from headers, and so may use any.
struct IndexUse {
  bool any = false;
};

struct Endpoint : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("clusterName", cluster_name, "Any name; it is not sent.").shorthand();
    table.add("operation", operation, "What to do, unless the `operation` header says otherwise.");
    table.add("indexName", options.index, "The index.");
    table.add("hostAddresses", hosts,
              "The nodes, as host:port or URLs. Requests go to each in turn.");
    table.add("user", client.user, "For basic login.").alias("username");
    table.add("password", client.password, "For basic login.").secret();
    table.add("apiKey", client.api_key, "An API key, encoded or as id:key.").secret();
    table.add("enableSSL", client.secure, "Use TLS.").alias("enableSsl");
    table.add("certificatePath", client.trusted_file,
              "A PEM file of the authorities to trust, in place of the system's.");
    table.add("enableCompression", client.gzip, "Use gzip for requests and replies.");
    table.add("enableSniffer", client.sniffs, "Ask the cluster for its data nodes, and use those.");
    table.add("snifferInterval", client.sniff_interval, "How often to ask.");
    table.add("connectionTimeout", client.connect_timeout, "How long connecting may take.");
    table.add("socketTimeout", client.timeout, "How long one request may take.");
    table.add("maxBulkBytes", bulk_bytes, "The size of a full bulk request.")
        .at_least(1)
        .producer_only();
    table.add("maxBulkRequests", bulk_requests, "Bulk requests under way at once.")
        .at_least(1)
        .producer_only();
    table.add("indexType", index_type, "Not sent, since servers no longer have types.");
  }

  StepPtr producer(Compiler& compiler) override {
    const auto cluster = prepare(compiler);
    if (options.operation == Operation::scan)
      throw Error(Code::bad_config, "SCAN_SCROLL can be used only in `from`");
    if (options.operation && !is_write(*options.operation))
      compiler.plan().obstacle = "it reads from the index";

    const std::string name = "the cluster at " + cluster->client().name();
    const auto use = compiler.shared<IndexUse>(name);
    use->any = use->any || options.index.empty();
    compiler.after_load([plan = &compiler.plan(), use, name, index = options.index] {
      if (!plan->uses.empty()) plan->uses = {use->any ? name : index + " in " + name};
    });
    return make_producer(compiler, cluster, options);
  }

  void add_node(const std::string& text) {
    if (!http::Url::has_scheme(text)) return client.nodes.push_back(Address::parse(text, port));
    const auto url = http::Url::parse(text);
    if (!url.user.empty())
      throw Error(Code::bad_config, "an address holds a login")
          .hint("use the options user and password");
    client.nodes.push_back(url.address);
    client.secure = client.secure || url.secure;
    client.path_prefix = url.target.substr(0, url.target.find_last_not_of('/') + 1);
  }

  std::shared_ptr<Cluster> prepare(Compiler& compiler) {
    if (cluster_name.find('&') != std::string::npos)
      throw Error(Code::bad_config, "the options must follow a '?', not a '&'");
    if (!operation.empty()) options.operation = parse_operation(operation, Code::bad_config);
    if (!index_type.empty())
      compiler.warn(
          Error(Code::bad_config, "indexType is not sent, since servers no longer have types"));
    if (port > 65535) throw Error(Code::bad_config, "the port is not a number up to 65535");
    for (const std::string& host : hosts.empty() ? std::vector<std::string>{"localhost"} : hosts)
      add_node(host);
    if (client.nodes.front().port == 9300) {
      compiler.warn(
          Error(Code::bad_config, "port 9300 is usually the servers' own protocol, not HTTP")
              .hint("HTTP is usually on port 9200"));
    }
    if (client.trusted_file.starts_with("file:")) client.trusted_file.erase(0, 5);
    client.secure = client.secure || !client.trusted_file.empty();

    List key{client.path_prefix,
             client.secure,
             client.trusted_file,
             client.user,
             client.password,
             client.api_key,
             client.gzip,
             client.sniffs,
             client.sniff_interval.count(),
             client.connect_timeout.count(),
             client.timeout.count(),
             bulk_bytes,
             bulk_requests};
    for (const Address& node : client.nodes) key.push_back(node.str());
    return compiler.shared<Cluster>(Value(key).to_json().str(), [&] {
      return std::make_shared<Cluster>(
          client, BulkLimits{static_cast<size_t>(bulk_bytes), static_cast<size_t>(bulk_requests)});
    });
  }

  EndpointOptions options;
  ClientOptions client;
  std::string cluster_name;
  std::string operation;
  std::string index_type;
  std::vector<std::string> hosts;
  int port = default_port;
  int64_t bulk_bytes = BulkLimits().bytes;
  int64_t bulk_requests = BulkLimits().requests;
};

struct HttpEndpoint final : Endpoint {
  enum class Consistency : uint8_t { index_default, one, quorum, all };

  void describe(OptionTable& table) override {
    Endpoint::describe(table);
    table.add("ip", ips, "The nodes' hosts; localhost if there is none.");
    table.add("port", port, "Their HTTP port.").at_least(1);
    table.add("preserveIds", options.preserves_ids,
              "Write each document under the id it came with.");
    table.add("consistencyLevel", consistency, {"DEFAULT", "ONE", "QUORUM", "ALL"},
              "How many copies of a shard must be active before a write starts.");
    table.add("scrollSize", options.scroll_size, "Hits in each page of a scan.").at_least(1);
    table.add("scrollPeriod", options.keep_alive,
              "How long the server keeps a scan between pages.");
    table.add("scanQuery", query, "A query clause, as JSON, that limits the scan.").consumer_only();
    table.ignore("transportAddresses clientTransportSniff concurrentConsumers");
  }

  StepPtr producer(Compiler& compiler) override {
    constexpr int copies[] = {Write::index_default, 1, Write::quorum, Write::all};
    options.active_shards = copies[static_cast<size_t>(consistency)];
    options.updates_with_document = true;
    hosts.insert(hosts.end(), ips.begin(), ips.end());
    return Endpoint::producer(compiler);
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    hosts.insert(hosts.end(), ips.begin(), ips.end());
    const auto cluster = prepare(compiler);
    if (options.operation.value_or(Operation::scan) != Operation::scan)
      throw Error(Code::bad_config, "in `from`, the operation must be SCAN_SCROLL");
    if (options.index.empty()) throw Error(Code::bad_config, "a scan needs indexName");
    if (!query.empty()) options.query = parse_query(query);
    return make_scan_consumer(cluster, options);
  }

  std::vector<std::string> ips;
  Consistency consistency = Consistency::index_default;
  std::string query;
};

template <bool opensearch>
struct CamelEndpoint final : Endpoint {
  CamelEndpoint() {
    options = {.header_prefix = opensearch ? "CamelOpensearch" : "CamelElasticsearch",
               .preserves_ids = true,
               .keep_alive = 1min};
  }

  void describe(OptionTable& table) override {
    Endpoint::describe(table);
    table
        .add("waitForActiveShards", options.active_shards,
             "Copies of a shard that must be active before a write starts; 0 leaves it to the "
             "index.")
        .at_least(0);
    table.add("size", options.size, "How many hits a search gives.");
    table.add("from", options.from, "How many it skips.");
    table.add("useScroll", options.uses_scroll, "Give a list of all the hits.");
    table.add("scrollKeepAliveMs", options.keep_alive,
              "How long the server keeps that search between pages.");
    table.add("enableDocumentOnlyMode", options.updates_with_document,
              "An update's body is the fields to change, not a whole request.");
    table.ignore("disconnect maxRetryTimeout sniffAfterFailureDelay documentClass");
    table.needs_java("client hostnameVerifier sslContextParameters");
  }
};

// The body becomes a list with an item for each message.
template <bool keeps_ids>
struct BulkStrategy final : AggregationStrategy {
  void start(Exchange& first) override { first.body = List{item_for(first)}; }

  void add(Exchange& group, const Exchange& next) override {
    Value item = item_for(next);
    List list = std::exchange(group.body, {}).to_list();
    list.push_back(std::move(item));
    group.body = std::move(list);
  }

  // Shaped as a hit, since a map by id would lose the routing, and one of two equal ids.
  static Value item_for(const Exchange& exchange) {
    if (!keeps_ids || exchange.body.is_null()) return exchange.body.compact();
    Map hit;
    hit.reserve(4);
    for (const auto& [field, header] :
         {std::pair("_index", index_header), {"_id", id_header}, {"_routing", routing_header}}) {
      if (const Value* value = exchange.headers.find(header))
        hit.set(Bytes::fixed(field), value->compact());
    }
    hit.set(Bytes::fixed("_source"), exchange.body.compact());
    return hit;
  }
};

template <bool keeps_ids>
struct StrategyBean final : BeanDefinition {
  void describe(OptionTable& /*table*/) override {}
  std::any build(Compiler& /*compiler*/) override {
    return std::shared_ptr<AggregationStrategy>(std::make_shared<BulkStrategy<keeps_ids>>());
  }
};

// Its properties are checked where an endpoint uses them.
struct ComponentBean final : BeanDefinition {
  void describe(OptionTable& table) override { table.others(properties); }
  std::any build(Compiler& compiler) override {
    const bool is_opensearch = compiler.node().name.starts_with("Opensearch");
    auto component =
        std::make_shared<ComponentSettings>(is_opensearch ? "opensearch" : "elasticsearch");
    for (const Node* property : properties) component->settings.children.push_back(*property);
    return component;
  }
  Nodes properties;
};

}  // namespace
}  // namespace search

void add_search_components(Catalog& catalog) {
  using namespace search;
  catalog.components.add<HttpEndpoint>(
      "eshttp", "Writes to, searches and scans Elasticsearch or OpenSearch.");
  catalog.components.add<CamelEndpoint<false>>("elasticsearch",
                                               "Writes to and searches Elasticsearch.");
  catalog.components.add<CamelEndpoint<true>>("opensearch", "Writes to and searches OpenSearch.");
  catalog.beans.add<StrategyBean<false>>("BulkIndexStrategy", "Lists documents for BULK_INDEX.");
  catalog.beans.add<StrategyBean<true>>(
      "BulkReindexStrategy", "Lists documents for BULK_INDEX, with their ids and routing.");
  catalog.beans.add<ComponentBean>("ElasticsearchComponent",
                                   "Default options for elasticsearch: endpoints.");
  catalog.beans.add<ComponentBean>("OpensearchComponent",
                                   "Default options for opensearch: endpoints.");
}

}  // namespace caravan
