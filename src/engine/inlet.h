#pragma once

#include <memory>
#include <string>

#include "engine/plan.h"
#include "engine/step.h"
#include "flow/turns.h"
#include "flow/window.h"

namespace caravan {

class Runtime;

// Where messages begin: a route's source, or the output of an aggregate or a wire tap. It bounds
// the running exchanges, and sees to it that each ends in an acknowledgement.
//
//   for (;;) {
//     co_await inlet.room();
//     inlet.submit(next_message(), Ack([this](Outcome outcome, const Error*) { ... }));
//   }
class Inlet final : public Service {
 public:
  // `name` identifies this place to a parked message that is replayed.
  Inlet(Runtime& runtime, std::string route, std::string name, StepPtr steps,
        std::shared_ptr<const Overlap> overlap);

  // Lets `count` exchanges run at once in no particular order, as concurrentConsumers asks.
  void set_concurrency(size_t count);
  // A failed message is then rejected to the source, which counts it, and not parked.
  void source_dead_letters() { source_dead_letters_ = true; }
  // Counts these messages towards --max-messages.
  void count_messages(bool counted = true) { counted_ = counted; }

  bool has_room() const;
  Task<> room();
  // How many exchanges may run at once; a guide to how much to fetch.
  size_t capacity() const { return window_.max_messages(); }

  // Starts an exchange, and runs it until it first waits. The transaction must outlive the ack.
  void submit(Exchange exchange, Ack ack, Unit::Transaction* transaction = nullptr);
  // The same for a caller that wants the result, which is left in `exchange`, failure included.
  // The failure of an in_out exchange is the caller's to report, and rejects the ack.
  Task<> call(Exchange& exchange, Ack ack, Unit::Transaction* transaction = nullptr);
  // Waits for room, in the order of the calls, and then calls.
  Task<> call_in_turn(Exchange& exchange, Ack ack = {});
  // The source can fetch no more until some of its acks are settled. Steps that hold acks, such as
  // aggregate, then put their messages on disk.
  void starved();

  // Sets `original` aside with the error of `failed`, to be replayed from here. Marks `failed` as
  // parked if that succeeds.
  Task<> park(Exchange& failed, Exchange original);

  Step& steps() const { return *steps_; }
  const std::string& route() const { return route_; }
  const std::string& name() const { return name_; }

  Task<> start() override;
  Task<> stop() override;

 private:
  Task<> own(Exchange exchange, Ack ack, Unit::Transaction* transaction);
  Task<> run(Exchange& exchange, Ack ack, Unit::Transaction* transaction, bool awaited);

  Runtime& runtime_;
  std::string route_;
  std::string name_;
  StepPtr steps_;
  std::shared_ptr<const Overlap> overlap_;
  bool concurrent_ = false;
  bool source_dead_letters_ = false;
  bool counted_ = false;
  Window window_{1};
  Turns entrance_;
  Tasks running_;
};

}  // namespace caravan
