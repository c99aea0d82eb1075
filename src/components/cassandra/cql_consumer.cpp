#include "base/error.h"
#include "clients/cql/scan.h"
#include "components/cassandra/cql.h"
#include "engine/inlet.h"
#include "engine/lane.h"
#include "io/loop.h"

namespace caravan::cassandra {
namespace {

// One message a poll, with the whole result.
class QueryConsumer final : public Consumer {
 public:
  QueryConsumer(CqlEndpoint endpoint, PollSchedule schedule)
      : endpoint_(std::move(endpoint)), schedule_(schedule) {}

  Task<> run(Inlet& inlet) override {
    return schedule_.run(inlet.route(), [this, &inlet](bool) { return poll(inlet); });
  }

 private:
  // The route may delete the rows, so the next poll waits until it has run.
  Task<size_t> poll(Inlet& inlet) {
    co_await inlet.room();
    Value rows;
    {
      const Lane::Busy busy;
      rows = co_await endpoint_.run(cql::Statement(endpoint_.query));
    }
    const size_t found = rows.is_list() ? rows.to_list().size() : rows.is_null() ? 0 : 1;
    ++unsettled_;
    inlet.submit({.body = std::move(rows)}, Ack([this](Outcome, const Error*) {
                   --unsettled_;
                   settled_.wake_all();
                 }));
    while (unsettled_ > 0) {
      if (!co_await wait_for(settled_, 100ms)) inlet.starved();
    }
    co_return found;
  }

  CqlEndpoint endpoint_;
  PollSchedule schedule_;
  int unsettled_ = 0;
  Signal settled_;
};

// One message a row, for one pass over a table.
class ScanConsumer final : public Consumer {
 public:
  ScanConsumer(CqlEndpoint endpoint, const ScanOptions& options)
      : client_(std::move(endpoint.client)),
        keyspace_(client_->session.settings().keyspace),
        table_(cql::unquoted(options.table)),
        plan_{.parallelism = static_cast<size_t>(options.parallelism),
              .options = endpoint.options} {
    std::vector<std::string> columns;
    for (const std::string& column : options.columns)
      columns.push_back(cql::quoted(cql::unquoted(trim(column))));
    if (!columns.empty()) plan_.selection = join(columns, ", ");
    if (keyspace_.empty()) {
      throw Error(Code::bad_config, "a table scan needs a keyspace")
          .hint("write cql:HOST/KEYSPACE?table=TABLE");
    }
  }

  Task<cql::Table> find_table() const {
    cql::Table table = co_await cql::Table::read(client_->session, keyspace_, table_);
    co_await client_->session.prepare("SELECT " + plan_.selection + " FROM " + table.identifier());
    co_return table;
  }

  Task<> run(Inlet& inlet) override {
    const cql::Table table =
        co_await cql::through_outages(inlet.route(), [&] { return find_table(); });
    cql::TableScan scan(client_->session, table, plan_);
    while (const auto page = co_await scan.next()) {
      for (size_t row = 0; row < page->size(); ++row) {
        co_await inlet.room();
        inlet.submit({.body = page->row(row)}, {});
        // Lets the next requests leave while this page is being worked on.
        if (row % 1024 == 0) co_await breathe();
      }
    }
  }

 private:
  ClientPtr client_;
  std::string keyspace_;
  std::string table_;
  cql::TableScan::Plan plan_;
};

}  // namespace

ConsumerPtr cql_consumer(Compiler& compiler, CqlEndpoint endpoint, PollSchedule schedule) {
  check_at_start(compiler, [endpoint]() -> Task<> {
    co_await endpoint.client->session.connect();
    if (endpoint.prepares) co_await endpoint.client->session.prepare(endpoint.query);
  });
  return std::make_shared<QueryConsumer>(std::move(endpoint), schedule);
}

ConsumerPtr scan_consumer(Compiler& compiler, CqlEndpoint endpoint, ScanOptions options) {
  auto consumer = std::make_shared<ScanConsumer>(std::move(endpoint), options);
  check_at_start(compiler, [consumer]() -> Task<> { co_await consumer->find_table(); });
  return consumer;
}

}  // namespace caravan::cassandra
