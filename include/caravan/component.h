#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "caravan/exchange.h"
#include "caravan/outcome.h"

// A program's own URI scheme. Unlike the other extensions, these run on threads of their own and
// may block.
namespace caravan {

// An endpoint's URI, at load. An option that the component never asks for is reported as unknown.
class EndpointUri {
 public:
  virtual ~EndpointUri() = default;
  virtual const std::string& path() const = 0;
  virtual std::optional<std::string> option(std::string_view name) = 0;
};

class Sink {
 public:
  virtual ~Sink() = default;
  // Called for one exchange at a time, in order. Returns once the message is safe. An Error with
  // Code::unavailable is tried again later; any other exception fails the message.
  virtual void send(Exchange& exchange) = 0;
};

class Intake {
 public:
  virtual ~Intake() = default;
  // Blocks while the route is full. `finished` is called once, on an event loop, when the message
  // and all its copies have an outcome. Returns false, taking nothing, once the route is stopping.
  virtual bool submit(Exchange exchange, std::function<void(Outcome)> finished = nullptr) = 0;
  virtual bool stopping() const = 0;
};

class Source {
 public:
  virtual ~Source() = default;
  // Submits messages until there are no more or the intake is stopping.
  virtual void run(Intake& intake) = 0;
};

// These are called at load, also by `check`, so they should connect to nothing. Null means that
// the scheme cannot be used in that direction.
class Component {
 public:
  virtual ~Component() = default;
  virtual std::unique_ptr<Sink> sink(EndpointUri& /*uri*/) { return nullptr; }
  virtual std::unique_ptr<Source> source(EndpointUri& /*uri*/) { return nullptr; }
};

}  // namespace caravan
