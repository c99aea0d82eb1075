#include "engine/inlet.h"

#include "engine/lane.h"
#include "engine/pipeline.h"
#include "engine/runtime.h"

namespace caravan {
namespace {

Task<> never() {
  Signal nothing;
  co_await nothing.wait();
}

// Marks the ack as running for as long as its exchange does, cancellation included.
struct RunningUnit : Unit {
  explicit RunningUnit(Unit unit) : Unit(std::move(unit)) { ack.add_running(1); }
  RunningUnit(const RunningUnit&) = delete;
  RunningUnit& operator=(const RunningUnit&) = delete;
  ~RunningUnit() { settle(Outcome::retry, nullptr); }

  void settle(Outcome outcome, const Error* error) {
    ack.add_running(-1);
    ack.settle(outcome, error);
  }
};

}  // namespace

Inlet::Inlet(Runtime& runtime, std::string route, std::string name, StepPtr steps,
             std::shared_ptr<const Overlap> overlap)
    : runtime_(runtime),
      route_(std::move(route)),
      name_(std::move(name)),
      steps_(std::move(steps)),
      overlap_(std::move(overlap)) {}

void Inlet::set_concurrency(size_t count) {
  concurrent_ = true;
  window_.resize(count);
}

Task<> Inlet::start() {
  if (!concurrent_ && overlap_->allowed()) window_.resize(runtime_.settings().window);
  return {};
}

Task<> Inlet::stop() {
  runtime_.count_unfinished(route_, window_.messages(), "still running");
  running_.cancel();
  return {};
}

bool Inlet::has_room() const {
  return window_.has_room() && !(counted_ && runtime_.has_had_enough());
}

Task<> Inlet::room() { return counted_ && runtime_.has_had_enough() ? never() : window_.room(); }

void Inlet::starved() { Lane::current().starved.wake_all(); }

void Inlet::submit(Exchange exchange, Ack ack, Unit::Transaction* transaction) {
  running_.add(own(std::move(exchange), std::move(ack), transaction));
}

Task<> Inlet::own(Exchange exchange, Ack ack, Unit::Transaction* transaction) {
  co_await run(exchange, std::move(ack), transaction, false);
}

Task<> Inlet::call(Exchange& exchange, Ack ack, Unit::Transaction* transaction) {
  return run(exchange, std::move(ack), transaction, true);
}

Task<> Inlet::call_in_turn(Exchange& exchange, Ack ack) {
  if (!entrance_.empty() || !has_room()) {
    Turns::Ticket turn(entrance_);
    co_await turn;
    co_await room();
  }
  co_await call(exchange, std::move(ack));
}

Task<> Inlet::run(Exchange& exchange, Ack ack, Unit::Transaction* transaction, bool awaited) {
  const Lane::Busy busy;
  const Window::Place place = window_.take(exchange.body.weight());
  RunningUnit unit(
      {std::move(ack), exchange.body, exchange.headers, route_, transaction, source_dead_letters_});
  const Map properties = exchange.properties;
  const Map variables = exchange.variables;
  if (counted_) runtime_.count_message();

  const bool overlaps = !concurrent_ && window_.max_messages() > 1;
  exchange.progress = {.unit = &unit,
                       .writes = overlaps && !awaited ? &unit.ack : nullptr,
                       .order = overlaps ? this : nullptr,
                       .serial = exchange.progress.serial,
                       .guarded = awaited && exchange.progress.guarded};
  co_await run_step(*steps_, exchange);

  Outcome outcome = Outcome::done;
  if (exchange.error && exchange.error->code() == Code::stopped) {
    outcome = Outcome::retry;
  } else if (exchange.error && awaited &&
             (exchange.pattern == Pattern::in_out || exchange.progress.guarded)) {
    outcome = Outcome::reject;
  } else if (exchange.error && source_dead_letters_) {
    outcome = Outcome::reject;
  } else if (exchange.error) {
    co_await park(exchange, {unit.original_body, unit.original_headers, properties, variables});
    if (!exchange.progress.parked) outcome = Outcome::retry;
  }
  exchange.progress.unit = nullptr;
  exchange.progress.writes = nullptr;
  unit.settle(outcome, outcome == Outcome::done ? nullptr : exchange.error.get());
}

Task<> Inlet::park(Exchange& failed, Exchange original) {
  std::string fate = "parked in caravan.failed";
  try {
    co_await runtime_.park({route_, name_, std::move(original), *failed.error});
    failed.progress.parked = true;
  } catch (const Error& refusal) {
    fate = "left unacknowledged, as it cannot be parked (" + refusal.message() + ")";
  }
  runtime_.count_failure(route_, *failed.error, fate);
}

}  // namespace caravan
