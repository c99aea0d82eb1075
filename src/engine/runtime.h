#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "caravan/problem.h"
#include "caravan/settings.h"
#include "engine/step.h"

namespace caravan {

namespace store {
class DataDirectory;
}

class Properties;
class Registry;
struct Assembly;
struct Catalog;
struct Node;
struct Route;

// A message that failed with no handler.
struct Failure {
  std::string route;
  std::string inlet;  // Where a replay begins.
  Exchange message;   // As it entered there.
  Error error;
};

// Loads routes and runs them, on one event loop for each core that they can use.
class Runtime {
 public:
  Runtime(const Catalog& catalog, const Registry& registry, Settings settings,
          Properties properties);
  ~Runtime();

  // For the owner, from one thread, in this order.

  // Returns every problem found, and connects to nothing.
  std::vector<Problem> load(std::vector<Node> documents, bool checking);
  // Returns once the sources run. Throws if a service cannot start.
  void start();
  // Waits until the routes have stopped, which they now also do when their input has ended.
  Report wait();

  // From any thread. A second call does not wait for running messages.
  void request_stop();
  // Sends as a caller that awaits the outcome. `done` gets the exchange, on the endpoint's loop.
  void send(const std::string& uri, Exchange exchange, std::function<void(Exchange)> done);

  // For steps and components.

  const Settings& settings() const { return settings_; }
  bool stubs_all() const;
  store::DataDirectory& data_directory() { return *data_directory_; }
  // At load: endpoints will be made at run time, so all routes must share a loop.
  void use_one_loop() { one_loop_ = true; }
  // A producer made at run time, or the one made earlier for an equal endpoint.
  Task<StepPtr> producer(const Node& endpoint);

  // At load. `park` runs on the first loop, and returns once the failure is on disk.
  void set_parking(std::function<Task<>(Failure)> park) { park_ = std::move(park); }
  Task<> park(Failure failure);
  // Runs a parked message from the inlet of that name, on its loop. Throws if there is none.
  Task<Outcome> replay(std::string inlet, Exchange message);
  std::vector<std::string> route_ids() const;

  void count_message();
  bool has_had_enough() const { return enough_.load(std::memory_order_relaxed); }
  // These log too. `fate` and `state` complete "it is ..." and "3 messages were ...".
  void count_failure(std::string_view route, const Error& error, std::string_view fate);
  void count_unfinished(std::string_view route, size_t messages, std::string_view state);

 private:
  struct Threads;
  Route& sender(const Node& endpoint);
  Task<> prepare(Route& sender);
  Task<> conduct();
  Task<> run_sources();

  Settings settings_;
  std::function<Task<>(Failure)> park_;
  bool one_loop_ = false;
  std::atomic<bool> enough_ = false;
  std::atomic<uint64_t> messages_ = 0;
  std::atomic<uint64_t> failed_ = 0;
  std::atomic<uint64_t> unfinished_ = 0;
  std::unique_ptr<Threads> threads_;
  std::unique_ptr<store::DataDirectory> data_directory_;
  std::unique_ptr<Assembly> assembly_;
};

}  // namespace caravan
