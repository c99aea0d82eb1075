#pragma once

#include <memory>

#include "base/task.h"
#include "caravan/exchange.h"
#include "flow/ack.h"

namespace caravan {

// One step of a route; the producer side of an endpoint is one too. It lives on one loop.
class Step {
 public:
  virtual ~Step() = default;

  // Many exchanges may be inside at once, and each outlives its task. They enter in source order,
  // so a sink that queues its write before first waiting writes in that order; they may finish in
  // any order. A step that never waits is a plain function that returns {}.
  //
  // It fails the exchange by throwing. A sink throws Code::unavailable for an outage, leaving the
  // exchange as it was: the engine then holds later messages and tries again, unless the route
  // handles the error or a caller awaits the reply.
  virtual Task<> process(Exchange& exchange) = 0;

  // True lets `progress.writes` reach this step when it is the last: either it is a sink that can
  // use it, or it does nothing after its own last step.
  virtual bool ends_with_write() const { return false; }
};

using StepPtr = std::shared_ptr<Step>;

// What a source's message and all its copies have in common. It lasts as long as the source's
// exchange runs, so whatever keeps a copy for longer takes a share of the ack.
struct Unit {
  // A source's transaction, which sinks of the same system may join.
  struct Transaction {
    virtual ~Transaction() = default;
  };

  Ack ack;
  Value original_body;
  Map original_headers;
  std::string_view route;  // Where it entered.
  Transaction* transaction = nullptr;
  bool source_dead_letters = false;  // The source deals with a rejected message itself.
};

// Something with a life beyond single exchanges, such as a client or a queue. It is made at load,
// where it must not connect or start timers, and is used on one loop from start() on.
class Service {
 public:
  enum class Ending : uint8_t { input_ended, stopping };

  virtual ~Service() = default;
  // Before any source runs. Throwing keeps the routes from starting.
  virtual Task<> start() { return {}; }
  // Once every service has started: carry on with work recovered from disk.
  virtual void resume() {}
  // No more input will come and no exchange is running: pass on what is being held. Called again
  // for as long as that causes more work.
  virtual void flush(Ending /*ending*/) {}
  // False while it has work that the routes should not end without.
  virtual bool idle() const { return true; }
  // After the last exchange has ended or been cancelled: consumers first, then the rest in reverse
  // order of their making. Cancels its own tasks and lets go of every ack that it holds.
  virtual Task<> stop() { return {}; }
};

class Inlet;

// The consumer side of an endpoint.
class Consumer : public Service {
 public:
  enum class Origin : uint8_t {
    outside,   // Stopped first at shutdown. Finite if run() returns.
    embedded,  // The embedded broker: like `outside`, but drained once all finite input has ended.
    routes,    // Other routes of this process, so it works until they are done.
  };

  // Feeds the route. Shutdown cancels this task, while acks may still be settled; after stop(),
  // only with retry. Throwing ends the source, and the run fails.
  virtual Task<> run(Inlet& inlet) = 0;
  virtual Origin origin() const { return Origin::outside; }
};

using ConsumerPtr = std::shared_ptr<Consumer>;

}  // namespace caravan
