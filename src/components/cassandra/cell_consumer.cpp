// A cell is deleted once its exchange has succeeded. One whose exchange fails stays in its table,
// and is passed over until it is overwritten or the routes are started again.

#include "components/cassandra/binding.h"
#include "components/cassandra/cell_reader.h"
#include "engine/inlet.h"
#include "engine/lane.h"
#include "engine/runtime.h"
#include "flow/window.h"

namespace caravan::cassandra {
namespace {

class CellConsumer final : public Consumer {
 public:
  CellConsumer(Runtime& runtime, const CellEndpoint& endpoint, const PollOptions& options)
      : runtime_(runtime), endpoint_(endpoint), options_(options), reader_(endpoint, options) {}

  Task<> check() { return reader_.check(); }

  Task<> run(Inlet& inlet) override {
    inlet.source_dead_letters();
    route_ = inlet.route();
    return options_.schedule.run(route_, [this, &inlet](bool) { return poll(inlet); });
  }

  Task<> stop() override {
    removals_.cancel();
    return {};
  }

 private:
  struct Open {
    std::function<Task<>()> remove;
    std::string identity;
    Value key;
    Window::Place place;
  };

  Task<size_t> poll(Inlet& inlet) {
    // A program's own query would find unfinished rows again.
    while (options_.polling && open_.messages() > 0) {
      Task<> finished = open_.empty();
      if (!co_await ends_within(finished, 100ms)) inlet.starved();
    }
    co_await sleep(std::exchange(rest_, {}));
    const auto began = Clock::now();
    std::vector<Found> batch = co_await (options_.polling ? poll_by_query() : reader_.poll());
    // A fruitless pass over many tombstones is hard work for the server.
    if (batch.empty()) rest_ = std::min<Clock::duration>(2 * (Clock::now() - began), 10s);

    for (size_t i = 0; i < batch.size(); ++i) {
      if (!open_.has_room()) inlet.starved();
      co_await open_.room();
      co_await inlet.room();
      Map& properties = batch[i].exchange.properties;
      properties.set(Bytes::fixed("CamelBatchIndex"), i + 1);
      properties.set(Bytes::fixed("CamelBatchSize"), batch.size());
      properties.set(Bytes::fixed("CamelBatchComplete"), i + 1 == batch.size());
      submit(inlet, std::move(batch[i]));
    }
    // Rows that a program's query finds may stay, so they are no reason to poll again at once.
    co_return options_.polling ? 0 : batch.size();
  }

  void submit(Inlet& inlet, Found found) {
    auto open = std::make_shared<Open>(Open{std::move(found.remove), std::move(found.identity),
                                            found.exchange.headers[key_header],
                                            open_.take(found.exchange.body.weight())});
    try {
      if (endpoint_.format) endpoint_.format->unmarshal(found.exchange);
    } catch (...) {
      return leave(*open, Error::current());
    }
    inlet.submit(std::move(found.exchange), Ack([this, open](Outcome outcome, const Error* error) {
                   if (outcome == Outcome::done) removals_.add(remove(open));
                   if (outcome == Outcome::retry) release(*open);
                   if (outcome == Outcome::reject)
                     leave(*open, error != nullptr ? *error : Error(Code::bad_message, "rejected"));
                 }));
  }

  Task<> remove(std::shared_ptr<Open> open) {
    const Lane::Busy busy;
    try {
      co_await cql::through_outages(route_, open->remove);
      release(*open);
    } catch (const Error& failure) {
      leave(*open, failure.during("cannot delete it"));
    }
  }

  void leave(const Open& open, const Error& failure) {
    const std::string key = printable(open.key.to_bytes());
    runtime_.count_failure(route_, key.empty() ? failure : failure.during("key " + key),
                           "left in its table");
  }

  void release(Open& open) {
    if (!open.identity.empty()) reader_.release(std::move(open.identity));
  }

  Task<List> run_query(Query query, size_t most) {
    cql::Session& session = endpoint_.client->session;
    const auto statement = bind_body(co_await session.prepare(query.cql), query.values);
    co_return co_await session.all_rows(statement, endpoint_.options, most);
  }

  Task<> finish_row(Map row) {
    if (auto query = options_.polling->on_success(row)) co_await run_query(std::move(*query), 1);
  }

  Task<std::vector<Found>> poll_by_query() {
    const auto most = static_cast<size_t>(options_.most_messages);
    const List rows = co_await run_query(options_.polling->poll(endpoint_.fixed, most), most);
    std::vector<Found> batch;
    for (const Value& value : rows) {
      const Map row = value.to_map();
      batch.push_back(
          {options_.polling->to_exchange(row), [this, row] { return finish_row(row); }});
    }
    co_return batch;
  }

  Runtime& runtime_;
  CellEndpoint endpoint_;
  PollOptions options_;
  std::string route_;
  CellReader reader_;
  Clock::duration rest_{};
  Window open_;  // Messages that are not yet settled and deleted.
  Tasks removals_;
};

}  // namespace

ConsumerPtr cell_consumer(Compiler& compiler, CellEndpoint endpoint, PollOptions options) {
  auto consumer = std::make_shared<CellConsumer>(compiler.runtime(), endpoint, options);
  check_at_start(compiler, [consumer] { return consumer->check(); });
  return consumer;
}

}  // namespace caravan::cassandra
