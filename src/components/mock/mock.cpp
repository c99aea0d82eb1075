#include "caravan/mock.h"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "components/mock/mocks.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plain_step.h"
#include "engine/plan.h"
#include "engine/runtime.h"

namespace caravan {

struct Mock::State {
  std::mutex mutex;
  std::condition_variable arrived;
  std::deque<Exchange> latest;
  std::atomic<uint64_t> count = 0;
};

Mock::Mock() : state_(std::make_shared<State>()) {}

uint64_t Mock::count() const { return state_->count; }

std::vector<Exchange> Mock::received() const {
  const std::lock_guard lock(state_->mutex);
  return {state_->latest.begin(), state_->latest.end()};
}

std::vector<std::string> Mock::bodies() const {
  std::vector<std::string> all;
  for (const Exchange& exchange : received()) all.push_back(exchange.body.to_string());
  return all;
}

bool Mock::wait_for(uint64_t messages, std::chrono::milliseconds limit) const {
  std::unique_lock lock(state_->mutex);
  return state_->arrived.wait_for(lock, limit, [&] { return state_->count >= messages; });
}

void Mock::record(const Exchange& exchange, size_t history) const {
  const std::lock_guard lock(state_->mutex);
  ++state_->count;
  if (history > 0) state_->latest.emplace_back(exchange).progress = {};
  if (state_->latest.size() > history) state_->latest.pop_front();
  state_->arrived.notify_all();
}

Mock Mocks::find(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return by_name_[name];
}

namespace {

struct MockEndpoint final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("name", name, "Its name.").required().shorthand();
    table.add("retainLast", history,
              "How many of the latest exchanges to keep, if fewer than the context does.");
    table.ignore(
        "copyOnExchange failFast reportGroup resultWaitTime resultMinimumWaitTime "
        "sleepForEmptyTest assertPeriod log");
  }

  StepPtr producer(Compiler& compiler) override {
    compiler.plan().waits = false;
    size_t kept = compiler.runtime().settings().mock_history;
    if (history >= 0) kept = std::min<size_t>(kept, history);
    return step_from([mock = compiler.bean<Mocks>(Mocks::bean_name, "the mocks")->find(name),
                      kept](Exchange& exchange) { mock.record(exchange, kept); });
  }

  std::string name;
  int history = -1;
};

}  // namespace

void add_mock_component(Catalog& catalog) {
  catalog.components.add<MockEndpoint>(
      "mock", "Counts and keeps messages, for a program or test to look at.");
}

}  // namespace caravan
