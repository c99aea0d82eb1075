#include "cli/reload.h"

#include <filesystem>

#include "base/log.h"
#include "io/loop.h"
#include "io/timer.h"

namespace caravan {
namespace {

namespace fs = std::filesystem;

std::map<fs::path, fs::file_time_type> times_of(const RouteArguments& arguments) {
  std::map<fs::path, fs::file_time_type> times;
  std::error_code ignored;  // An editor may be replacing a file just now.
  for (const auto* paths : {&arguments.paths, &arguments.property_files}) {
    for (const fs::path path : *paths) {
      if (!fs::is_directory(path, ignored)) times[path] = fs::last_write_time(path, ignored);
      for (const fs::path& file : fs::directory_iterator(path, ignored)) {
        const fs::path kind = file.extension();
        if (kind == ".yaml" || kind == ".yml" || kind == ".xml" || kind == ".properties")
          times[file] = fs::last_write_time(file, ignored);
      }
    }
  }
  return times;
}

void reload(const RouteArguments& arguments, std::unique_ptr<Context>& running) {
  std::unique_ptr<Context> next = arguments.load();
  bool sound = true;
  for (const Problem& problem : next->check()) {
    if (problem.fatal()) log::error("caravan", "{}", problem.describe());
    sound = sound && !problem.fatal();
  }
  if (!sound) return log::warn("caravan", "keeping the routes that run");
  running.reset();
  next->start();
  running = std::move(next);
  log::info("caravan", "reloaded");
}

}  // namespace

Report run_reloading(const RouteArguments& arguments) {
  return run_task([&]() -> Task<Report> {
    Task<int> stopped = stop_signal();
    auto times = times_of(arguments);
    std::unique_ptr<Context> running = arguments.load();
    running->start();
    while (!co_await ends_within(stopped, 200ms)) {
      if (const auto before = std::exchange(times, times_of(arguments)); before == times) continue;
      try {
        reload(arguments, running);
      } catch (const Error& failure) {
        log::error("caravan", "cannot reload: {}", failure.describe());
      }
    }
    co_return running ? running->stop() : Report{.failed = 1};
  });
}

}  // namespace caravan
