#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <thread>
#include <vector>

#include "engine/assembly.h"
#include "engine/lane.h"
#include "io/loop.h"

namespace caravan {

// One event loop, its thread, and the routes on it. Unless noted, call on that thread.
class LaneThread {
 public:
  struct Status {
    bool settled = true;  // Nothing is running or waiting to.
    uint64_t activity = 0;
    size_t open_sources = 0;   // Of outside input.
    size_t ended_sources = 0;  // Of outside input.
    size_t embedded_sources = 0;
  };

  // `changed` is called on the lane's thread when a source has ended.
  LaneThread(Runtime& runtime, std::function<void()> changed);

  Loop& loop() { return loop_; }
  // From another thread.
  void join();
  // After join(): lets go of the services, which must be destroyed before any loop is.
  void forget();

  Task<> start_services(Route& route);
  void start_sources();
  void stop_sources();
  Status status() const;
  // Has services pass on what they hold, until one causes work.
  void flush(Service::Ending ending);
  // Cancels what still runs, and stops the services.
  Task<> stop();

  // Calls from the program, which stop() cancels.
  Tasks calls;

 private:
  struct Source {
    Route* route;
    Task<> task;
    bool stopped = false;
  };

  Task<> run_source(Route& route);

  Runtime& runtime_;
  std::function<void()> changed_;
  Loop loop_;
  Lane lane_;
  std::vector<Route*> routes_;
  std::vector<std::shared_ptr<Service>> started_;
  std::vector<ConsumerPtr> consumers_;
  std::list<Source> sources_;
  bool quit_ = false;
  std::thread thread_;
};

}  // namespace caravan
