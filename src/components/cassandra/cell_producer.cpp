#include <set>

#include "base/error.h"
#include "components/cassandra/cells.h"
#include "components/cassandra/family.h"
#include "engine/plan.h"

namespace caravan::cassandra {
namespace {

struct Insert {
  Selection cell;
  Value value;
};

Value required(Value part, std::string_view name, std::string_view header) {
  if (!part.is_null()) return part;
  throw error(Code::bad_message, "cassandra found no {} for the message", name)
      .hint(fmt::format("name it in the URI, or set the header {}", header))
      .as("java.lang.IllegalArgumentException");
}

class CellProducer final : public Step {
 public:
  CellProducer(CellEndpoint endpoint, Extractors extractors, std::shared_ptr<BatchCreator> creator)
      : endpoint_(std::move(endpoint)),
        extractors_(std::move(extractors)),
        creator_(std::move(creator)),
        families_(endpoint_.client->session, endpoint_.creates_tables) {}

  Task<> check() {
    co_await endpoint_.client->session.connect();
    if (!endpoint_.fixed.column_family.empty() && !endpoint_.creates_tables)
      co_await families_.get(endpoint_.fixed);
  }

  Task<> process(Exchange& exchange) override {
    std::vector<Insert> inserts;
    if (creator_) {
      for (const Exchange& part : creator_->create(exchange)) inserts.push_back(extract(part));
    } else {
      inserts.push_back(extract(exchange));
    }
    const int64_t timestamp = times_.take(exchange);
    try {
      co_await store(inserts, timestamp);
    } catch (const Error& failure) {
      times_.keep_if_retried(exchange, timestamp, failure);
      throw;
    }
    reply(exchange, inserts);
  }

 private:
  Insert extract(const Exchange& exchange) const {
    Insert insert{endpoint_.fixed, extractors_.value->evaluate(exchange)};
    Selection& cell = insert.cell;
    if (cell.keyspace.empty()) {
      cell.keyspace =
          required(extractors_.keyspace->evaluate(exchange), "keyspace", keyspace_header)
              .to_string();
    }
    if (cell.column_family.empty()) {
      cell.column_family = required(extractors_.column_family->evaluate(exchange), "column family",
                                    column_family_header)
                               .to_string();
    }
    if (cell.key.is_null())
      cell.key = required(extractors_.key->evaluate(exchange), "key", key_header);
    if (cell.supercolumn.is_null()) cell.supercolumn = extractors_.supercolumn->evaluate(exchange);
    if (cell.column.is_null())
      cell.column = required(extractors_.column->evaluate(exchange), "column", column_header);
    // Writing null would delete the cell.
    if (insert.value.is_null()) throw Error(Code::bad_message, "cassandra found no value to store");
    if (endpoint_.format) {
      Exchange marshalled = exchange;
      marshalled.body = insert.value;
      endpoint_.format->marshal(marshalled);
      insert.value = marshalled.body;
    }
    return insert;
  }

  Task<cql::Statement> bind(const Insert& insert) {
    const auto family = co_await families_.get(insert.cell);
    if (family->is_super()) required(insert.cell.supercolumn, "supercolumn", supercolumn_header);
    std::vector<Value> values = family->names_of(insert.cell);
    values.push_back(insert.value);
    cql::Statement statement(co_await endpoint_.client->session.prepare(family->insert_query()));
    for (size_t i = 0; i < values.size(); ++i)
      statement.add(storable(statement.prepared()->variables[i].type, values[i]));
    co_return statement;
  }

  // Nothing is sent unless all can be bound. The inserts share a timestamp, so of several for one
  // cell only the last is sent.
  Task<> store(const std::vector<Insert>& inserts, int64_t timestamp) {
    std::vector<cql::Statement> statements;
    std::set<std::string> cells;
    for (auto insert = inserts.rbegin(); insert != inserts.rend(); ++insert) {
      if (inserts.size() == 1 || cells.insert(identity_of(insert->cell)).second)
        statements.push_back(co_await bind(*insert));
    }
    cql::Options options = endpoint_.options;
    options.timestamp = timestamp;
    std::vector<Task<cql::Result>> writes;
    for (const cql::Statement& statement : statements)
      writes.push_back(endpoint_.client->session.execute(statement, options));
    for (Task<cql::Result>& write : writes) co_await write;
  }

  void reply(Exchange& exchange, const std::vector<Insert>& inserts) const {
    if (inserts.size() == 1) {
      describe_cell(exchange.headers, inserts[0].cell);
      exchange.body = inserts[0].value;
    }
    if (!creator_) return;
    List values;
    for (const Insert& insert : inserts) values.push_back(insert.value);
    exchange.body = std::move(values);
    // The first spelling is camel-cassandra's own.
    for (const auto* name : {"camel-casandra-batch-size", "camel-cassandra-batch-size"})
      exchange.headers.set(Bytes::fixed(name), inserts.size());
  }

  CellEndpoint endpoint_;
  Extractors extractors_;
  std::shared_ptr<BatchCreator> creator_;
  Families families_;
  WriteTimes times_;
};

}  // namespace

StepPtr cell_producer(Compiler& compiler, CellEndpoint endpoint, Extractors extractors,
                      std::shared_ptr<BatchCreator> batch_creator) {
  // Endpoints whose URIs differ may still reach the same cell.
  compiler.plan().uses = {"cassandra:"};
  auto producer = std::make_shared<CellProducer>(std::move(endpoint), std::move(extractors),
                                                 std::move(batch_creator));
  check_at_start(compiler, [producer] { return producer->check(); });
  return producer;
}

}  // namespace caravan::cassandra
