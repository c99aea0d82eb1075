// scylla-cdc:, a message for each row of a table's change log.

#include "base/error.h"
#include "cdc/formats.h"
#include "cdc/reader.h"
#include "clients/cql/scan.h"
#include "components/cassandra/client.h"
#include "engine/catalog.h"
#include "engine/inlet.h"
#include "engine/runtime.h"
#include "io/loop.h"
#include "store/cassandra/key_value.h"
#include "store/local/data_directory.h"

namespace caravan {
namespace {

struct CdcOptions {
  enum class Format : uint8_t { json, debezium } format = Format::json;
  std::string table;
  std::string metadata_keyspace;
  std::string checkpoint_table;
  std::string from = "earliest";
  std::string until;
  bool takes_snapshot = false;
  bool keeps_checkpoints = true;
  cdc::ReaderOptions reader;
};

class CdcConsumer final : public Consumer {
 public:
  CdcConsumer(Compiler& compiler, cassandra::ClientPtr client, CdcOptions options)
      : runtime_(compiler.runtime()),
        client_(std::move(client)),
        options_(std::move(options)),
        log_(client_->session, client_->session.settings().keyspace, cql::unquoted(options_.table),
             cql::unquoted(options_.metadata_keyspace)) {
    options_.reader.name = "route/" + compiler.route_id();
  }

  Task<> open() { return log_.open(); }

  Task<> run(Inlet& inlet) override {
    inlet_ = &inlet;
    co_await cql::through_outages(inlet.route(), [this] { return open(); });
    if (!options_.checkpoint_table.empty()) {
      remote_ = store::owned_key_value(client_->session,
                                       {cql::unquoted(options_.checkpoint_table),
                                        options_.reader.name + "/" + log_.table()->name});
      options_.reader.checkpoints = remote_.get();
    } else if (options_.keeps_checkpoints) {
      options_.reader.checkpoints = &runtime_.data_directory().key_value();
    }
    cdc::Reader& reader = reader_.emplace(log_, options_.reader);
    reader.starved = [&inlet] { inlet.starved(); };
    cdc::Reader::Snapshot snapshot;
    if (options_.takes_snapshot) snapshot = std::bind_front(&CdcConsumer::submit_table, this);
    co_await reader.run(std::bind_front(&CdcConsumer::submit_changes, this), snapshot);
  }

  Task<> stop() override {
    if (reader_) {
      co_await with_deadline(reader_->save(), 10s,
                             Error(Code::timeout, "cannot save the position in the change log"));
    }
    if (remote_) remote_->close();
  }

 private:
  bool is_plain() const { return options_.format == CdcOptions::Format::json; }

  void submit(std::string body, std::string_view operation, std::string_view key, int64_t time,
              const Ack& ack) {
    Exchange exchange{Value(std::move(body))};
    exchange.headers.reserve(3);
    exchange.headers.set(Bytes::fixed("CdcOperation"), Value::text(Bytes::fixed(operation)));
    exchange.headers.set(Bytes::fixed("CdcKey"), cdc::id_of(*log_.table(), key));
    exchange.headers.set(Bytes::fixed("CdcTime"), time);
    // An ack of its own, so that one message's running does not count as another's.
    const auto share = std::make_shared<Ack>(ack.share());
    inlet_->submit(std::move(exchange), Ack([share](Outcome outcome, const Error* failure) {
                     share->settle(outcome, failure);
                   }));
  }

  Task<> submit_changes(std::vector<cdc::Change> changes, Ack ack) {
    for (cdc::Batch rest = changes; !rest.empty();) {
      const cdc::Batch batch = cdc::take_batch(rest);
      for (const cdc::Change& change : batch) {
        if (!is_plain() && change.is_image()) continue;
        while (!inlet_->has_room()) co_await inlet_->room();
        std::string body;
        body.reserve(512);
        is_plain() ? cdc::write_json(body, change) : cdc::write_debezium(body, change, batch);
        submit(std::move(body), cdc::name_of(change.operation()), change.key(),
               change.microseconds(), ack);
      }
    }
    ack.done();
  }

  Task<> submit_table(int64_t time, Ack ack) {
    const auto table = log_.table();
    cql::TableScan scan(client_->session, *table,
                        {.options = {.consistency = options_.reader.consistency}});
    while (const auto page = co_await scan.next()) {
      for (size_t row = 0; row < page->size(); ++row) {
        co_await inlet_->room();
        std::string body;
        is_plain() ? cdc::write_json(body, *table, page->row(row), time)
                   : cdc::write_debezium(body, *table, page->row(row), time);
        submit(std::move(body), "SNAPSHOT", cdc::key_of(*table, *page, row), time, ack);
      }
      co_await breathe();
    }
    ack.done();
  }

  Runtime& runtime_;
  cassandra::ClientPtr client_;
  CdcOptions options_;
  cdc::Log log_;
  Inlet* inlet_ = nullptr;
  std::unique_ptr<store::CassandraKeyValue> remote_;
  std::optional<cdc::Reader> reader_;
};

struct CdcDefinition final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("address", address, "host1,host2[:port]/keyspace/table.").shorthand().required();
    table.add("format", options.format, {"json", "debezium"}, "How the body is written.");
    table.add("snapshot", options.takes_snapshot,
              "Without a checkpoint, begin with a message for each row of the table.");
    table.add("from", options.from,
              "Where to begin without a checkpoint or a snapshot: earliest, now, or a time.");
    table.add("until", options.until, "Where to end: now, or a time. By default it never does.");
    table.add("confidenceWindow", options.reader.confidence,
              "How old a change must be to be read. It must exceed the write timeout plus the "
              "difference between writers' clocks.");
    table.add("maxQueries", queries, "Queries of the log in flight at once.").at_least(1);
    table.add("checkpoints", options.keeps_checkpoints,
              "Keep the position in the data directory, under the route's id.");
    table.add("checkpointTable", options.checkpoint_table,
              "Keep it in this table of the keyspace instead.");
    table.add("skipLost", options.reader.skips_lost,
              "Go on even if changes have expired from the log unread.");
    table.add("metadataKeyspace", options.metadata_keyspace,
              "For a cluster that stands in for Scylla: the keyspace with its system tables.");
    cassandra::add_consistency(table, "consistencyLevel", options.reader.consistency,
                               "The replicas that must answer a read.");
    way.describe(table);
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    const auto parts = split(address, '/');
    if (parts.size() != 3 || parts[1].empty() || parts[2].empty())
      throw Error(Code::bad_config, "scylla-cdc needs a keyspace and a table")
          .hint("write scylla-cdc:HOST/KEYSPACE/TABLE");
    way.hosts = parts[0];
    way.keyspace = cql::unquoted(parts[1]);
    options.table = parts[2];
    options.reader.queries = queries;
    options.reader.set_span(options.from, options.until);
    if (options.takes_snapshot && options.reader.from)
      throw Error(Code::bad_config, "a snapshot sets where the log begins, so leave out 'from'");
    auto consumer = std::make_shared<CdcConsumer>(compiler, way.client(compiler), options);
    cassandra::check_at_start(compiler, [consumer] { return consumer->open(); });
    return consumer;
  }

  std::string address;
  int queries = static_cast<int>(cdc::ReaderOptions().queries);
  cassandra::ClientOptions way;
  CdcOptions options;
};

}  // namespace

void add_cdc_component(Catalog& catalog) {
  catalog.components.add<CdcDefinition>("scylla-cdc", "Reads the change log of a ScyllaDB table.");
}

}  // namespace caravan
