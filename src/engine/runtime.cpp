#include "engine/runtime.h"

#include <algorithm>
#include <deque>
#include <future>
#include <mutex>
#include <unordered_map>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "caravan/registry.h"
#include "engine/lane_thread.h"
#include "engine/route_compiler.h"
#include "io/timer.h"
#include "model/uri.h"
#include "store/local/data_directory.h"

namespace caravan {

struct Runtime::Threads {
  // Runs `work` on each lane in turn.
  Task<> on_each(std::function<void(LaneThread&)> work) {
    for (LaneThread& lane : lanes) {
      co_await run_on(lane.loop(), [&]() -> Task<> {
        work(lane);
        return {};
      });
    }
  }

  Task<LaneThread::Status> status() {
    LaneThread::Status all;
    co_await on_each([&](const LaneThread& lane) {
      const LaneThread::Status one = lane.status();
      all = {all.settled && one.settled, all.activity + one.activity,
             all.open_sources + one.open_sources, all.ended_sources + one.ended_sources,
             all.embedded_sources + one.embedded_sources};
    });
    co_return all;
  }

  // One round of draining. True once nothing is left, not even after a flush.
  Task<bool> drained(Service::Ending ending) {
    const LaneThread::Status before = co_await status();
    if (!before.settled) co_return false;
    co_await on_each([&](LaneThread& lane) { lane.flush(ending); });
    const LaneThread::Status after = co_await status();
    co_return after.settled&& after.activity == before.activity;
  }

  // From any thread.
  void notify() {
    const std::lock_guard lock(mutex);
    if (running) lanes.front().loop().post([this] { changed.wake_all(); });
  }

  std::deque<LaneThread> lanes;
  Signal changed;  // On the first lane, which conducts.
  std::promise<void> started;
  std::promise<void> ended;
  std::shared_future<void> end = ended.get_future().share();
  std::atomic<bool> ends_with_input = false;
  std::atomic<int> stop_requests = 0;

  std::mutex mutex;  // Guards what follows, and the assembly once routes run.
  bool running = false;
  bool accepts_calls = false;
  std::unordered_map<std::string, Route*> senders;
  std::unordered_map<std::string, Route*> by_uri;
};

Runtime::Runtime(const Catalog& catalog, const Registry& registry, Settings settings,
                 Properties properties)
    : settings_(std::move(settings)),
      threads_(std::make_unique<Threads>()),
      data_directory_(std::make_unique<store::DataDirectory>(settings_.data_dir)),
      assembly_(std::make_unique<Assembly>(catalog, *this)) {
  assembly_->properties = std::move(properties);
  for (const auto& [name, object] : registry.beans()) assembly_->beans[name] = {object};
}

Runtime::~Runtime() {
  if (threads_->lanes.empty()) return;
  threads_->stop_requests += threads_->stop_requests == 0 ? 1 : 0;
  wait();
  const auto entered = threads_->lanes.front().loop().enter();
  park_ = nullptr;
  assembly_.reset();
  for (LaneThread& lane : threads_->lanes) lane.forget();
}

std::vector<Problem> Runtime::load(std::vector<Node> documents, bool checking) {
  assembly_->load(std::move(documents), checking);
  return std::exchange(assembly_->problems, {}).sorted();
}

void Runtime::start() {
  // Groups of routes that share nothing are dealt out among the cores.
  const size_t cores = one_loop_ ? 1 : std::max(1U, std::thread::hardware_concurrency());
  const Route* fixtures = &assembly_->routes.front().group();
  std::map<const Route*, size_t> lane_of;
  for (Route& route : assembly_->routes) {
    if (route.consumer && &route.group() == fixtures) lane_of[fixtures] = 0;
  }
  for (Route& route : assembly_->routes) {
    if (&route.group() != fixtures)
      route.lane = lane_of.emplace(&route.group(), lane_of.size() % cores).first->second;
  }
  do {
    threads_->lanes.emplace_back(*this, [this] { threads_->notify(); });
  } while (threads_->lanes.size() < std::min(cores, lane_of.size()));

  threads_->running = true;
  Loop& first = threads_->lanes.front().loop();
  first.post([this, &first] { first.spawn(conduct()); });
  threads_->started.get_future().get();
}

Task<> Runtime::conduct() {
  Threads& threads = *threads_;
  std::exception_ptr refusal;
  try {
    for (Route& route : assembly_->routes) {
      LaneThread& lane = threads.lanes[route.lane];
      co_await run_on(lane.loop(), [&] { return lane.start_services(route); });
    }
    co_await threads.on_each(&LaneThread::start_sources);
  } catch (...) {
    refusal = std::current_exception();
  }
  if (!refusal) {
    std::unique_lock lock(threads.mutex);
    threads.accepts_calls = true;
    lock.unlock();
    threads.started.set_value();
    co_await run_sources();
    lock.lock();
    threads.accepts_calls = false;
  }
  // The first lane goes last: the others park their failures through it.
  for (auto lane = threads.lanes.rbegin(); lane != threads.lanes.rend(); ++lane) {
    co_await run_on(lane->loop(), [&] { return lane->stop(); });
  }
  if (refusal) threads.started.set_exception(refusal);
  threads.ended.set_value();
}

// Returns when the routes have drained, or have had their time to.
Task<> Runtime::run_sources() {
  Threads& threads = *threads_;
  const auto began = Clock::now();
  auto last_active = began;
  uint64_t activity = 0;
  Duration pause = 1ms;
  while (threads.stop_requests == 0) {
    const LaneThread::Status status = co_await threads.status();
    const auto now = Clock::now();
    if (std::exchange(activity, status.activity) != status.activity || !status.settled)
      last_active = now;
    if (settings_.max_time > 0ms && now - began >= settings_.max_time) break;
    if (settings_.max_idle_time > 0ms && now - last_active >= settings_.max_idle_time)
      enough_ = true;

    // A queue with no finite input to feed it is served for good, and so are listeners.
    const bool serves =
        !settings_.listen.empty() || (status.embedded_sources > 0 && status.ended_sources == 0);
    const bool input_ended =
        enough_ || (threads.ends_with_input && status.open_sources == 0 && !serves);
    if (enough_) co_await threads.on_each(&LaneThread::stop_sources);
    if (input_ended && co_await threads.drained(Service::Ending::input_ended)) co_return;
    pause = input_ended ? std::min(pause + 1ms, 10ms) : 1ms;
    if (threads.stop_requests == 0) co_await wait_for(threads.changed, input_ended ? pause : 100ms);
  }

  co_await threads.on_each(&LaneThread::stop_sources);
  const auto deadline = Clock::now() + settings_.shutdown_timeout;
  while (!co_await threads.drained(Service::Ending::stopping)) {
    if (threads.stop_requests > 1 || Clock::now() >= deadline) {
      log::warn("caravan", "no longer waiting for running messages; their sources keep them");
      co_return;
    }
    co_await wait_for(threads.changed, 2ms);
  }
}

Report Runtime::wait() {
  threads_->ends_with_input = true;
  threads_->notify();
  threads_->end.wait();
  {
    const std::lock_guard lock(threads_->mutex);
    threads_->running = false;
  }
  for (LaneThread& lane : threads_->lanes) lane.join();
  return {messages_, failed_, unfinished_};
}

void Runtime::request_stop() {
  ++threads_->stop_requests;
  threads_->notify();
}

// The caller holds the mutex.
Route& Runtime::sender(const Node& endpoint) {
  std::string key = endpoint.name + ":" + endpoint.text;
  for (const Node& option : endpoint.children)
    key.append(1, '\0').append(option.name).append("=").append(option.text);
  if (const auto found = threads_->senders.find(key); found != threads_->senders.end())
    return *found->second;

  const auto disposable = [](const Route& route) {
    return !route.ready && !route.shares_state && route.services.empty();
  };
  constexpr size_t most = 10'000;
  if (threads_->senders.size() >= most) {
    std::erase_if(threads_->senders, [&](const auto& entry) { return disposable(*entry.second); });
    assembly_->routes.remove_if(
        [&](const Route& route) { return route.made_late && disposable(route); });
  }
  if (threads_->senders.size() >= most) {
    throw error(Code::bad_message, "more than {} different endpoints were made at run time", most)
        .hint("pass what varies in a header, such as CamelFileName");
  }
  Route& route =
      assembly_->routes.emplace_back(Route{.id = display_uri(endpoint), .made_late = true});
  RouteCompiler(*assembly_, route, endpoint).build_sender(endpoint);
  for (const auto& check : std::exchange(assembly_->checks, {})) check();
  route.lane = route.group().lane;
  for (const Problem& problem : std::exchange(assembly_->problems, {}).sorted()) {
    if (!problem.fatal()) continue;
    if (disposable(route)) assembly_->routes.pop_back();
    throw Error(Code::bad_message, problem.error.message())
        .hint(problem.error.hint())
        .as("org.apache.camel.ResolveEndpointFailedException");
  }
  decide_overlap(route.plan, assembly_->callees);
  threads_->senders[key] = &route;
  return route;
}

// Starts a sender's services, once. Later callers queue behind the first, and so keep their order.
Task<> Runtime::prepare(Route& sender) {
  if (sender.ready && sender.preparing.empty()) co_return;
  Turns::Ticket turn(sender.preparing);
  co_await turn;
  if (!std::exchange(sender.ready, true))
    co_await threads_->lanes[sender.lane].start_services(sender);
}

Task<StepPtr> Runtime::producer(const Node& endpoint) {
  std::unique_lock lock(threads_->mutex);
  Route& route = sender(endpoint);
  lock.unlock();
  if (!route.services.empty()) co_await prepare(route);
  co_return route.steps;
}

void Runtime::send(const std::string& uri, Exchange exchange, std::function<void(Exchange)> done) {
  // Reports cancellation too, so that the caller is never left waiting.
  struct Call {
    ~Call() {
      if (!ended)
        exchange.fail(Error(Code::stopped, "the routes stopped before the message finished"));
      done(std::move(exchange));
    }
    Exchange exchange;
    std::function<void(Exchange)> done;
    bool ended = false;
  };
  const auto run = [](Runtime& runtime, Route& route, std::shared_ptr<Call> call) -> Task<> {
    const Lane::Busy busy;
    try {
      co_await runtime.prepare(route);
      call->exchange.progress.guarded = true;
      co_await route.inlet->call_in_turn(call->exchange);
    } catch (...) {
      call->exchange.fail(Error::current());
    }
    call->ended = true;
  };

  const std::lock_guard lock(threads_->mutex);
  if (!threads_->accepts_calls) throw Error(Code::stopped, "the routes are not running");
  Route*& route = threads_->by_uri[uri];
  if (route == nullptr) route = &sender(parse_uri(assembly_->properties.resolve(uri), {}));
  route->shares_state = true;  // The program's endpoints are kept.
  LaneThread& lane = threads_->lanes[route->lane];
  const std::shared_ptr<Call> call(new Call{std::move(exchange), std::move(done)});
  lane.loop().post([this, run, route, call, &lane] { lane.calls.add(run(*this, *route, call)); });
}

Task<> Runtime::park(Failure failure) {
  if (!park_) throw Error(Code::unavailable, "there is no store");
  co_await run_on(threads_->lanes.front().loop(),
                  [this, failure = std::move(failure)] { return park_(failure); });
}

Task<Outcome> Runtime::replay(std::string inlet, Exchange message) {
  std::shared_ptr<Inlet> found;
  LaneThread* lane = nullptr;
  std::unique_lock lock(threads_->mutex);
  for (const Route& route : assembly_->routes) {
    const auto named = std::ranges::find(route.inlets, inlet, &Inlet::name);
    if (named == route.inlets.end()) continue;
    found = *named;
    lane = &threads_->lanes[route.lane];
  }
  lock.unlock();
  if (!found)
    throw error(Code::bad_message, "the routes have no place named '{}'", printable(inlet));

  const auto outcome = std::make_shared<Outcome>();
  const auto run = [](std::shared_ptr<Inlet> to, Exchange exchange,
                      std::shared_ptr<Outcome> result) -> Task<> {
    const auto settled = std::make_shared<Promise<Outcome>>();
    Task<Outcome> waiting = settled->task();
    while (!to->has_room()) co_await to->room();
    to->submit(std::move(exchange),
               Ack([settled](Outcome settled_as, const Error*) { settled->set(settled_as); }));
    *result = co_await waiting;
  };
  co_await run_on(lane->loop(), [=] { return run(found, message, outcome); });
  co_return *outcome;
}

std::vector<std::string> Runtime::route_ids() const {
  std::vector<std::string> ids;
  const std::lock_guard lock(threads_->mutex);
  for (const Route& route : assembly_->routes) {
    if (!route.source.empty()) ids.push_back(route.id);
  }
  return ids;
}

bool Runtime::stubs_all() const {
  return std::ranges::find(settings_.stubs, "all") != settings_.stubs.end();
}

void Runtime::count_message() {
  if (messages_.fetch_add(1, std::memory_order_relaxed) + 1 != settings_.max_messages) return;
  enough_ = true;
  threads_->notify();
}

void Runtime::count_failure(std::string_view route, const Error& error, std::string_view fate) {
  constexpr uint64_t logged_singly = 100;
  const uint64_t number = ++failed_;
  if (fate.empty()) {
    log::error(route, "{}", error.describe());
  } else if (number <= logged_singly || number % 1000 == 0) {
    log::error(route, "a message failed and is {}: {}", fate, error.describe());
    if (number == logged_singly)
      log::warn(route, "from now on only every 1000th failure is logged");
  }
}

void Runtime::count_unfinished(std::string_view route, size_t messages, std::string_view state) {
  if (messages == 0) return;
  unfinished_ += messages;
  log::warn(route, "{} unfinished {} {}, and not acknowledged", messages,
            messages == 1 ? "message was" : "messages were", state);
}

}  // namespace caravan
