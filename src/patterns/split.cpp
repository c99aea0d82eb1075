#include "base/text.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/inlet.h"
#include "engine/pipeline.h"
#include "engine/runtime.h"
#include "io/loop.h"
#include "patterns/fan_out.h"

namespace caravan {
namespace {

// As Camel iterates: a map by entry, text by a delimiter, and anything else as a single part.
Value parts_of(const Value& whole, const std::string& delimiter) {
  if (whole.is_list() && delimiter != "single") return whole;
  List parts;
  if (whole.is_null()) return parts;
  if (delimiter == "single" || (!whole.is_map() && (!whole.is_text() || delimiter == "false")))
    return List{whole};
  if (whole.is_map()) {
    for (const auto& [key, value] : whole.to_map())
      parts.push_back(Map{{"key", Value::text(key)}, {"value", value}});
    return parts;
  }
  const Bytes text = whole.to_bytes();
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.view().find(delimiter, start), text.size());
    parts.push_back(Value::text(text.slice(start, end - start)));
    start = end + delimiter.size();
  }
  return parts;
}

// Reads a lazy list an extra time, rather than hold it in memory.
Task<size_t> count_parts(const Value& parts) {
  size_t count = 0;
  const auto cursor = parts.items();
  for (Value part; cursor->next(part);) {
    if (++count % 8192 == 0) co_await breathe();
  }
  co_return count;
}

class Split final : public Step {
 public:
  Task<> process(Exchange& exchange) override;
  bool ends_with_write() const override { return true; }

  ExpressionPtr expression;
  std::string delimiter;
  bool streaming = false;
  FanOut options;
  std::shared_ptr<Inlet> inlet;  // Holds the steps, and parks a failed part for replay from here.
  std::shared_ptr<const Overlap> overlap;
  size_t window_size = 1;

 private:
  // One message being split.
  struct Run {
    Exchange& whole;
    Window& window;
    Gathering gathering;
    size_t parked = 0;
    Turns results;
    Tasks parts;
  };

  Task<> start_parts(Run& run, Exchange model);
  Task<> run_part(Run& run, Exchange part);

  Turns entrance_;        // Parts of overlapping messages must not interleave.
  Window shared_window_;  // Bounds the parts of all overlapping messages together.
};

Task<> Split::process(Exchange& exchange) {
  const bool overlaps =
      !options.parallel && !options.stops_on_error && overlap->allowed() && window_size > 1;
  Window own_window(options.parallel ? FanOut::parallel_copies : overlaps ? window_size : 1);
  shared_window_.resize(window_size);
  const bool shares = overlaps && exchange.progress.order != nullptr;
  Run run{exchange, shares ? shared_window_ : own_window, {options, options.strategy.get()}};

  Exchange model = FanOut::copy_of(exchange);
  model.body = {};
  model.progress.order = shares ? exchange.progress.order : overlaps ? &run : nullptr;
  // A part's last write need not hold the part up, as long as whatever follows waits for it.
  Ack writes;
  Task<Outcome> written;
  if (overlaps && !options.strategy && exchange.progress.writes != nullptr) {
    model.progress.writes = exchange.progress.writes;
  } else if (overlaps && !options.strategy && !exchange.progress.guarded &&
             exchange.pattern == Pattern::in_only) {
    const auto outcome = std::make_shared<Promise<Outcome>>();
    written = outcome->task();
    writes = Ack([outcome](Outcome worst, const Error*) { outcome->set(worst); });
    model.progress.writes = &writes;
  }

  std::optional<Error> unreadable;
  try {
    std::optional<Turns::Ticket> entered;
    if (exchange.progress.order != nullptr) {
      Turns::Ticket& turn = entered.emplace(entrance_);
      co_await turn;
    }
    co_await start_parts(run, std::move(model));
  } catch (...) {
    unreadable = Error::current();
  }
  if (run.parts.size() > 0) co_await run.parts.join();
  if (writes) {
    writes.done();
    if (co_await written != Outcome::done)
      throw Error(Code::stopped, "stopped before the parts were written");
  }
  if (unreadable) throw *unreadable;
  run.gathering.finish(exchange);
  if (run.parked > 0) exchange.properties.set("CaravanParkedParts", run.parked);
}

Task<> Split::start_parts(Run& run, Exchange model) {
  const Value parts = parts_of(expression->evaluate(run.whole), delimiter);
  const Bytes index_key = Bytes::fixed("CamelSplitIndex");
  const Bytes size_key = Bytes::fixed("CamelSplitSize");
  const Bytes complete_key = Bytes::fixed("CamelSplitComplete");
  model.properties.set(Bytes::fixed("CamelCorrelationId"), run.whole.id());
  model.properties.set(complete_key, false);
  model.properties.erase(size_key);
  if (!streaming) model.properties.set(size_key, co_await count_parts(parts));

  const auto cursor = parts.items();
  Value next;
  bool more = cursor->next(next);
  for (size_t index = 0; more; ++index) {
    if (!run.window.has_room()) co_await run.window.room();
    if (index % 512 == 511) co_await breathe();
    if (run.gathering.stopped()) break;

    Value body = std::move(next);
    // A fault further on must not cost the part that is already read.
    std::exception_ptr fault;
    try {
      more = cursor->next(next);
    } catch (...) {
      fault = std::current_exception();
    }
    // Changed in place, unless an earlier part that is still running shares the map.
    model.properties.set(index_key, index);
    if (!more) {
      model.properties.set(complete_key, true);
      model.properties.set(size_key, index + 1);
    }
    Exchange part = model;
    part.body = std::move(body);
    run.parts.add(run_part(run, std::move(part)));
    if (fault) std::rethrow_exception(fault);
  }
}

Task<> Split::run_part(Run& run, Exchange part) {
  const Window::Place place = run.window.take(part.body.weight());
  std::optional<Turns::Ticket> ticket;
  if (options.strategy && !(streaming && options.parallel)) ticket.emplace(run.results);
  open_listed_message(part);
  const Value body = part.body;
  const Map headers = part.headers;
  const Map properties = part.properties;
  try {
    if (options.prepare) options.prepare->process(part);
    co_await inlet->steps().process(part);
  } catch (...) {
    part.fail(Error::current());
  }

  if (part.error && part.error->code() != Code::stopped) {
    const int64_t number = properties["CamelSplitIndex"].to_integer() + 1;
    const std::string file = run.whole.headers["CamelFileName"].to_string();
    // One bad part is set aside alone, unless someone will deal with the whole message.
    const bool alone = !part.progress.guarded && part.pattern == Pattern::in_only &&
                       !part.progress.unit->source_dead_letters && !options.stops_on_error &&
                       !options.strategy;
    if (alone) {
      const std::string context =
          "part " + std::to_string(number) + (file.empty() ? "" : " of " + printable(file));
      const auto failure =
          std::exchange(part.error, std::make_shared<const Error>(part.error->during(context)));
      co_await inlet->park(part, {body, headers, properties, run.whole.variables});
      // As after a dead letter channel, the whole goes on: nothing else would ever finish it.
      part.error = part.progress.parked ? nullptr : failure;
      run.parked += part.progress.parked ? 1 : 0;
    }
  }
  if (ticket) {
    Turns::Ticket& turn = *ticket;
    co_await turn;
  }
  run.gathering.add(part);
}

struct SplitDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.expression(expression, "What to split: a list, a map, or text with a delimiter.");
    table.add("delimiter", delimiter,
              "For text. `false` leaves text whole, and `single` anything.");
    table.add("streaming", streaming,
              "Start without counting the parts; CamelSplitSize is then set only on the last.");
    options.describe(table);
    table.steps(steps, "What happens to each part. Afterwards the original message goes on.");
  }

  StepPtr build(Compiler& compiler) override {
    if (delimiter.empty()) compiler.report(Error(Code::bad_config, "the delimiter is empty"));
    options.build(compiler);
    auto split = std::make_shared<Split>();
    split->expression = compiler.expression(expression);
    split->delimiter = delimiter;
    split->streaming = streaming;
    split->options = options;
    split->inlet = compiler.inlet(compiler.steps(steps));
    split->overlap = compiler.plan().overlap;
    split->window_size = compiler.runtime().settings().window;
    compiler.plan().waits = true;
    if (options.stops_on_error) compiler.plan().obstacle = "a split stops at its first failure";
    return split;
  }

  const Node* expression = nullptr;
  std::string delimiter = ",";
  bool streaming = false;
  FanOut options;
  Nodes steps;
};

}  // namespace

void add_split(Catalog& catalog) {
  catalog.steps.add<SplitDefinition>("split", "Runs its steps on each part of a message.");
}

}  // namespace caravan
