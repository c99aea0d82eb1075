#include "caravan/context.h"

#include <algorithm>
#include <thread>

#include "base/log.h"
#include "caravan/route_builder.h"
#include "components/mock/mocks.h"
#include "dsl/built_ins.h"
#include "dsl/expansion.h"
#include "engine/runtime.h"
#include "io/loop.h"
#include "io/timer.h"

namespace caravan {

const Catalog& built_ins() {
  static const Catalog catalog = [] {
    Catalog all;
    add_formats(all);
    add_languages(all);
    add_patterns(all);
    add_components(all);
    return all;
  }();
  return catalog;
}

struct Context::State {
  // Builds the routes into a new runtime, and adds what is wrong with them to `problems`.
  std::unique_ptr<Runtime> build(Problems& problems, bool checking) const {
    problems = files.problems;
    Properties properties = files.properties;
    for (const auto& [key, value] : settings.properties) properties.set(key, value);
    std::vector<Node> documents = expand(files, properties, settings.stubs, problems);
    auto built = std::make_unique<Runtime>(built_ins(), registry, settings, std::move(properties));
    for (const Problem& problem : built->load(std::move(documents), checking))
      problems.add(problem.kind, problem.error);
    return built;
  }

  Runtime& running() const {
    if (!runtime) throw Error(Code::stopped, "the routes have not been started");
    return *runtime;
  }

  Settings settings;
  Registry registry;
  RouteFiles files;
  std::shared_ptr<Mocks> mocks = std::make_shared<Mocks>();
  std::unique_ptr<Runtime> runtime;
};

Context::Context(Settings settings) : state_(std::make_unique<State>()) {
  state_->settings = std::move(settings);
  state_->registry.bind<Mocks>(Mocks::bean_name, state_->mocks);
}

Context::~Context() = default;

Registry& Context::registry() { return state_->registry; }

void Context::load(const std::string& path) { state_->files.read(path); }

void Context::load_text(const std::string& name, const std::string& text) {
  state_->files.read_text(name, text);
}

void Context::add_routes(RouteBuilder& builder) {
  builder.configure();
  builder.hand_over(state_->files.documents.emplace_back(), state_->registry);
}

void Context::add_routes(const std::function<void(RouteBuilder&)>& configure) {
  RouteBuilder builder;
  configure(builder);
  add_routes(builder);
}

std::vector<Problem> Context::check() {
  Problems problems;
  state_->build(problems, true);
  return problems.sorted();
}

void Context::start() {
  if (state_->runtime) throw Error(Code::bad_config, "the routes have already been started");
  Problems problems;
  auto runtime = state_->build(problems, false);
  problems.throw_if_fatal();
  for (const Problem& problem : problems.sorted()) {
    if (problem.kind == Problem::Kind::warning) log::warn("routes", "{}", problem.error.describe());
  }
  state_->runtime = std::move(runtime);
  state_->runtime->start();
}

Report Context::wait() { return state_->running().wait(); }

Report Context::stop() {
  request_stop();
  return wait();
}

Report Context::run() {
  return run_task([this]() -> Task<Report> {
    // Listening begins before the start, so that no signal finds the default action in place.
    const auto watch = [this]() -> Task<> {
      Task<int> first = stop_signal();
      const Duration limit = state_->settings.max_time;
      if (co_await ends_within(first, limit > 0ms ? limit : 24h * 36'500)) {
        log::info("caravan", "stopping; signal again to stop without waiting");
      }
      request_stop();
      co_await sleep(100ms);  // Some supervisors signal both a process and its group.
      Task<int> again = stop_signal();
      if (co_await ends_within(again, state_->settings.shutdown_timeout)) request_stop();
      if (!state_->settings.exits_when_stuck) co_return;
      // A write that the system will not let go of, as to a full pipe, cannot be cancelled.
      co_await sleep(3s);
      log::error("caravan", "a write is stuck; leaving its messages unacknowledged");
      std::_Exit(1);
    };
    const Task<> watcher = watch();
    start();

    Report report;
    Promise<> ended;
    Task<> ending = ended.task();
    const std::jthread waiter([&, &loop = Loop::current()] {
      report = wait();
      loop.post([&] { ended.set(); });
    });
    co_await ending;
    co_return report;
  });
}

void Context::request_stop() { state_->running().request_stop(); }

ProducerTemplate Context::producer() { return ProducerTemplate(state_->running()); }

Mock Context::mock(const std::string& uri) {
  return state_->mocks->find(uri.starts_with("mock:") ? uri.substr(5) : uri);
}

}  // namespace caravan
