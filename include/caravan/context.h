#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "caravan/mock.h"
#include "caravan/problem.h"
#include "caravan/producer_template.h"
#include "caravan/registry.h"
#include "caravan/settings.h"

namespace caravan {

class RouteBuilder;

// A set of routes, and all that runs them. Set it up from one thread; then start it, or run it.
//
//   caravan::Context context;
//   context.registry().processor("price", add_price);
//   context.load("routes.yaml");
//   return context.run().ok() ? 0 : 1;
class Context {
 public:
  explicit Context(Settings settings = {});
  // Stops the routes.
  ~Context();

  Registry& registry();
  // Adds a YAML or XML route file, a .properties file, or a folder's route files. Their faults are
  // reported by check() and start().
  void load(const std::string& path);
  // The same for text. `name` places errors, and its extension tells the language.
  void load_text(const std::string& name, const std::string& text);
  void add_routes(RouteBuilder& builder);
  void add_routes(const std::function<void(RouteBuilder&)>& configure);

  // Everything that is wrong with the routes, or worth knowing. Connects to nothing.
  std::vector<Problem> check();
  // Returns once the routes run. Throws Error if they have a fault or cannot start.
  void start();
  // Waits until the routes have stopped: on request, at a limit in Settings, or when every source
  // is finite and drained.
  Report wait();
  // Lets running messages finish, for up to Settings::shutdown_timeout.
  Report stop();
  // Starts and waits, stopping on SIGINT or SIGTERM.
  Report run();

  // These are safe from any thread once the routes run.
  void request_stop();
  ProducerTemplate producer();
  // "mock:result" or "result". It may be asked for before the start.
  Mock mock(const std::string& uri);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace caravan
