#include "engine/pipeline.h"

#include "engine/error_handler.h"
#include "flow/counted.h"

namespace caravan {
namespace {

Task<> absorb_failure(Task<> work, Exchange& exchange) {
  try {
    co_await work;
  } catch (...) {
    exchange.fail(Error::current());
  }
}

}  // namespace

Task<> attempt(Step& step, Exchange& exchange) {
  try {
    Task<> work = step.process(exchange);
    if (work.pending()) return work;
    work.get();
  } catch (...) {
    exchange.fail(Error::current());
  }
  return {};
}

Task<> run_step(Step& step, Exchange& exchange) {
  Task<> work = attempt(step, exchange);
  return work.pending() ? absorb_failure(std::move(work), exchange) : Task<>();
}

Pipeline::Line* Pipeline::Stage::find_line(const void* order) {
  for (Line& line : lines) {
    if (line.order == order && (!line.turns.empty() || line.held > 0)) return &line;
  }
  return nullptr;
}

Pipeline::Line& Pipeline::Stage::line(const void* order) {
  if (Line* found = find_line(order)) return *found;
  auto unused = lines.begin();
  while (unused != lines.end() && (!unused->turns.empty() || unused->held > 0)) ++unused;
  Line& line = unused != lines.end() ? *unused : lines.emplace_back();
  line.order = order;
  return line;
}

void Pipeline::add(StepPtr step, Location location, std::string endpoint) {
  hands_off_ = step->ends_with_write() && !(handler_ && handler_->may_catch());
  keeps_copies_ = handler_ && handler_->redelivers();
  stages_.push_back({std::move(step), std::move(location), std::move(endpoint)});
}

Task<> Pipeline::run(Exchange& exchange, size_t index, const Ack* writes) {
  for (; index < stages_.size() && exchange.continues(); ++index) {
    Stage& stage = stages_[index];
    const bool is_final = writes != nullptr && hands_off_ && index + 1 == stages_.size();
    exchange.progress.writes = is_final ? writes : nullptr;
    const Line* ahead = stage.lines.empty() ? nullptr : stage.find_line(exchange.progress.order);
    if (ahead != nullptr && ahead->retrying + ahead->held > 0)
      return run_carefully(exchange, index, writes);
    if (keeps_copies_) return run_carefully(exchange, index, writes);

    Task<> work = attempt(*stage.step, exchange);
    // When nothing follows the step, the order of leaving it cannot show.
    if (work.pending() || exchange.error || (ahead != nullptr && !is_final)) {
      return finish(exchange, index, writes, std::move(work), nullptr);
    }
  }
  return {};
}

// Enters a step after any that are being retried, with a copy of the exchange to retry from.
Task<> Pipeline::run_carefully(Exchange& exchange, size_t index, const Ack* writes) {
  Stage& stage = stages_[index];
  Line* line = stage.find_line(exchange.progress.order);
  if (line != nullptr && line->retrying + line->held > 0) {
    const Counted held(line->held);
    if (line->retrying == 0) co_await yield();
    while (line->retrying > 0) co_await line->retried.wait();
  }
  const Exchange before = exchange;
  co_await finish(exchange, index, writes, attempt(*stage.step, exchange), &before);
}

Task<> Pipeline::finish(Exchange& exchange, size_t index, const Ack* writes, Task<> work,
                        const Exchange* before) {
  Stage& stage = stages_[index];
  Line* line = exchange.progress.order != nullptr ? &stage.line(exchange.progress.order) : nullptr;
  std::optional<Turns::Ticket> ticket;
  if (line != nullptr) ticket.emplace(line->turns);
  try {
    co_await work;
  } catch (...) {
    exchange.fail(Error::current());
  }
  work = {};
  if (exchange.error && !exchange.progress.exhausted)
    co_await recover(exchange, stage, line, ticket, before);
  if (ticket) {
    Turns::Ticket& turn = *ticket;
    co_await turn;
    ticket.reset();
  }
  co_await run(exchange, index + 1, writes);
}

Task<> Pipeline::recover(Exchange& exchange, Stage& stage, Line* line,
                         std::optional<Turns::Ticket>& ticket, const Exchange* before) {
  const auto place_error = [&] {
    if (exchange.error)
      exchange.error = std::make_shared<const Error>(exchange.error->at(stage.location));
  };
  place_error();
  if (!handler_) co_return;
  exchange.progress.writes = nullptr;

  const bool retries = handler_->may_retry(exchange, !stage.endpoint.empty());
  std::optional<Counted> retrying;
  if (retries && line != nullptr) retrying.emplace(line->retrying, &line->retried);
  if (ticket) {
    Turns::Ticket& turn = *ticket;
    co_await turn;
  }
  if (retries) {
    co_await handler_->retry(exchange, *stage.step, stage.endpoint, before);
    place_error();
  }
  retrying.reset();
  if (!exchange.error || exchange.progress.exhausted) co_return;

  Task<> handling = handler_->conclude(exchange, stage.endpoint);
  // An exchange that goes no further need not keep the next one waiting.
  if (!handler_->may_continue()) ticket.reset();
  co_await handling;
}

}  // namespace caravan
