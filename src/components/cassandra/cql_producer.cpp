// Plain writes overlap freely, since their timestamps keep their order. Any other statement runs
// after all earlier ones have ended, and before any later one begins.

#include <algorithm>

#include "base/error.h"
#include "components/cassandra/binding.h"
#include "components/cassandra/cql.h"
#include "engine/plan.h"
#include "flow/window.h"

namespace caravan::cassandra {
namespace {

constexpr std::string_view query_header = "CamelCqlQuery";

// A list's items are ordered by the server's clock, whatever the statement's timestamp.
bool is_ordered_by_timestamp(const cql::Prepared& statement) {
  const auto is_list = [](const cql::Column& variable) {
    return variable.type.kind == cql::Type::Kind::list;
  };
  const cql::Traits& traits = statement.traits;
  const bool edits_list = !traits.idempotent && (traits.has_brackets ||
                                                 std::ranges::any_of(statement.variables, is_list));
  return traits.writes && !traits.conditional && !edits_list;
}

class CqlProducer final : public Step {
 public:
  explicit CqlProducer(CqlEndpoint endpoint) : endpoint_(std::move(endpoint)) {}

  Task<> process(Exchange& exchange) override {
    const int64_t timestamp = times_.take(exchange);
    const Bytes replacement = exchange.headers[query_header].to_bytes();
    const std::string_view query = replacement.empty() ? endpoint_.query : replacement.view();
    if (query.empty())
      throw error(Code::bad_message, "cql needs the option 'cql' or the header {}", query_header);
    const cql::PreparedPtr prepared = endpoint_.client->session.find_prepared(query);
    if (!prepared || !entrance_.empty() || !is_ordered_by_timestamp(*prepared))
      return run_in_turn(exchange, std::string(query), timestamp);
    cql::Options options = endpoint_.options;
    options.timestamp = timestamp;
    return await_write(
        exchange, timestamp,
        endpoint_.client->session.execute(bind_body(prepared, exchange.body), std::move(options)));
  }

 private:
  // The usual case, which keeps nothing else while it waits.
  Task<> await_write(Exchange& exchange, int64_t timestamp, Task<cql::Result> write) {
    const Window::Place place = running_.take(0);
    try {
      co_await write;
    } catch (const Error& failure) {
      times_.keep_if_retried(exchange, timestamp, failure);
      throw;
    }
    exchange.body = endpoint_.gives_one_row ? Value() : List();
  }

  Task<> run_in_turn(Exchange& exchange, std::string query, int64_t timestamp) {
    try {
      std::optional<Turns::Ticket> turn;
      Turns::Ticket& ticket = turn.emplace(entrance_);
      co_await endpoint_.client->session.connect();  // In an outage, all share one attempt.
      co_await ticket;
      const cql::PreparedPtr prepared = co_await prepare(std::move(query));
      if (exchange.progress.order != nullptr && !is_ordered_by_timestamp(*prepared)) {
        co_await running_.empty();
      } else {
        turn.reset();
      }
      const Window::Place place = running_.take(0);
      exchange.body = co_await endpoint_.run(bind_body(prepared, exchange.body), timestamp);
    } catch (const Error& failure) {
      times_.keep_if_retried(exchange, timestamp, failure);
      throw;
    }
  }

  Task<cql::PreparedPtr> prepare(std::string query) {
    const bool may_have_variables = query.find_first_of("?:") != std::string::npos;
    if (!endpoint_.prepares && !may_have_variables) co_return cql::Statement(query).prepared();
    co_return co_await endpoint_.client->session.prepare(std::move(query));
  }

  CqlEndpoint endpoint_;
  WriteTimes times_;
  Turns entrance_;
  Window running_;
};

}  // namespace

StepPtr cql_producer(Compiler& compiler, CqlEndpoint endpoint) {
  const cql::Traits traits = cql::Traits::of(endpoint.query);
  Plan& plan = compiler.plan();
  if (!traits.table.empty()) plan.uses = {"the table " + traits.table};
  if (endpoint.query.empty()) {
    plan.obstacle = "its CQL comes from a header";
  } else if (!traits.writes || traits.conditional) {
    plan.obstacle = "it reads from Cassandra";
  }
  check_at_start(compiler, [endpoint]() -> Task<> {
    co_await endpoint.client->session.connect();
    if (endpoint.prepares && !endpoint.query.empty())
      co_await endpoint.client->session.prepare(endpoint.query);
  });
  return std::make_shared<CqlProducer>(std::move(endpoint));
}

}  // namespace caravan::cassandra
