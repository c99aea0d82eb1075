#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "caravan/error.h"
#include "caravan/value.h"

namespace caravan {

class Ack;
struct Unit;

// Whether the sender awaits a reply.
enum class Pattern : uint8_t { in_only, in_out };

namespace detail {

// The engine's record of where an exchange stands. Programs have no use for it.
struct Progress {
  enum class State : uint8_t { running, stopped, handled };

  Unit* unit = nullptr;         // The source's message that this is, or is a copy of.
  const Ack* writes = nullptr;  // If set, nothing follows this step: a sink may take a share of
                                // this and return, rather than wait for its write.
  const void* order = nullptr;  // Exchanges with the same key overlap, and must keep their order.
  mutable uint64_t serial = 0;  // Assigned when the id is first read.
  State state = State::running;
  uint8_t depth = 0;       // Of nested calls through direct:.
  bool guarded = false;    // Inside a doTry.
  bool exhausted = false;  // An error handler has given up on `error`.
  bool parked = false;     // What failed is already set aside with its error.
};

}  // namespace detail

// A message on its way through a route. Copying one is cheap.
struct Exchange {
  Value body;
  Map headers = Map::ignoring_case();
  Map properties;  // Unlike headers, these and variables never leave the process.
  Map variables;
  Pattern pattern = Pattern::in_only;
  std::shared_ptr<const Error> error;   // Set while the exchange has failed.
  std::shared_ptr<const Error> caught;  // What doCatch or an error handler took from `error`.
  detail::Progress progress;

  // Unique across processes and restarts.
  std::string id() const;
  void fail(Error failure);
  // Whether the next step should run.
  bool continues() const { return !error && progress.state == detail::Progress::State::running; }
};

}  // namespace caravan
