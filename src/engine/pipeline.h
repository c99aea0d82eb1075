#pragma once

#include <list>
#include <memory>
#include <vector>

#include "engine/step.h"
#include "flow/turns.h"

namespace caravan {

class ErrorHandler;

// Steps in sequence. An exchange runs through plain calls until a step waits or fails; only then
// does it pay for a coroutine. Each step releases overlapping exchanges in the order they entered.
class Pipeline final : public Step {
 public:
  // With no handler, a failure is left for whoever called these steps.
  explicit Pipeline(std::shared_ptr<const ErrorHandler> handler) : handler_(std::move(handler)) {}

  // `endpoint` is the URI of a step that sends to one, which can be tried again after an outage.
  void add(StepPtr step, Location location, std::string endpoint = "");

  Task<> process(Exchange& exchange) override { return run(exchange, 0, exchange.progress.writes); }
  bool ends_with_write() const override { return true; }

 private:
  // The exchanges of one order that are within a step.
  struct Line {
    const void* order = nullptr;
    Turns turns;
    size_t retrying = 0;  // While any is, newcomers are held, or they would overtake it.
    size_t held = 0;
    Signal retried;
  };

  struct Stage {
    Line* find_line(const void* order);
    Line& line(const void* order);

    StepPtr step;
    Location location;
    std::string endpoint;
    std::list<Line> lines;
  };

  Task<> run(Exchange& exchange, size_t index, const Ack* writes);
  Task<> run_carefully(Exchange& exchange, size_t index, const Ack* writes);
  Task<> finish(Exchange& exchange, size_t index, const Ack* writes, Task<> work,
                const Exchange* before);
  Task<> recover(Exchange& exchange, Stage& stage, Line* line, std::optional<Turns::Ticket>& ticket,
                 const Exchange* before);

  std::shared_ptr<const ErrorHandler> handler_;
  std::vector<Stage> stages_;
  bool hands_off_ = false;
  bool keeps_copies_ = false;
};

// Starts `step`, turning an exception into the exchange's failure. Awaiting the task may still
// throw.
Task<> attempt(Step& step, Exchange& exchange);
// Runs `step` to its end, turning any exception into the exchange's failure.
Task<> run_step(Step& step, Exchange& exchange);

}  // namespace caravan
