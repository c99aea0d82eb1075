#include "engine/lane_thread.h"

#include <algorithm>

#include "base/log.h"
#include "engine/runtime.h"
#include "io/timer.h"

namespace caravan {

LaneThread::LaneThread(Runtime& runtime, std::function<void()> changed)
    : runtime_(runtime), changed_(std::move(changed)), thread_([this] {
        const auto entered = loop_.enter();
        lane_.enter();
        loop_.run_until([this] { return quit_; });
        calls.cancel();
      }) {}

void LaneThread::join() {
  if (!thread_.joinable()) return;
  loop_.post([this] { quit_ = true; });
  thread_.join();
}

void LaneThread::forget() {
  consumers_.clear();
  started_.clear();
}

Task<> LaneThread::start_services(Route& route) {
  routes_.push_back(&route);
  for (const auto& inlet : route.inlets) co_await inlet->start();
  for (const auto& service : route.services) {
    started_.push_back(service);
    co_await service->start();
  }
  if (route.consumer && route.starts) {
    consumers_.push_back(route.consumer);
    co_await route.consumer->start();
  }
}

void LaneThread::start_sources() {
  // Routes that others call are ready before any message can reach them.
  for (const bool called : {true, false}) {
    for (Route* route : routes_) {
      if (!route->consumer || !route->starts) continue;
      if ((route->consumer->origin() == Consumer::Origin::routes) != called) continue;
      if (!called) route->inlet->count_messages();
      sources_.push_back({route, run_source(*route)});
    }
  }
  for (const auto& service : std::vector(started_)) service->resume();
}

Task<> LaneThread::run_source(Route& route) {
  try {
    // All sources are in place before any of them produces.
    if (route.consumer->origin() != Consumer::Origin::routes) co_await breathe();
    co_await route.consumer->run(*route.inlet);
  } catch (...) {
    runtime_.count_failure(route.id, Error::current().during(route.source), "");
    runtime_.request_stop();
  }
  changed_();
}

void LaneThread::stop_sources() {
  for (Source& source : sources_) {
    if (source.route->consumer->origin() == Consumer::Origin::routes) continue;
    source.task = {};
    source.stopped = true;
  }
}

LaneThread::Status LaneThread::status() const {
  Status status{.settled = !lane_.busy() && std::ranges::all_of(started_, &Service::idle),
                .activity = lane_.activity()};
  for (const Source& source : sources_) {
    const Consumer& consumer = *source.route->consumer;
    if (!source.stopped && !consumer.idle()) status.settled = false;
    if (consumer.origin() == Consumer::Origin::embedded) ++status.embedded_sources;
    if (consumer.origin() == Consumer::Origin::outside) {
      ++(source.task.pending() ? status.open_sources : status.ended_sources);
    }
  }
  return status;
}

void LaneThread::flush(Service::Ending ending) {
  const uint64_t before = lane_.activity();
  for (size_t i = 0; i < started_.size() && lane_.activity() == before; ++i)
    started_[i]->flush(ending);
}

Task<> LaneThread::stop() {
  sources_.clear();
  calls.cancel();
  std::vector<std::shared_ptr<Service>> order;
  for (const Route* route : routes_)
    order.insert(order.end(), route->inlets.begin(), route->inlets.end());
  // Consumers go before the clients that they use.
  order.insert(order.end(), consumers_.begin(), consumers_.end());
  order.insert(order.end(), started_.rbegin(), started_.rend());
  for (const auto& service : order) {
    try {
      co_await with_deadline(service->stop(), 5s, Error(Code::timeout, "it took over 5s"));
    } catch (...) {
      runtime_.count_failure("caravan", Error::current().during("stopping"), "");
    }
  }
}

}  // namespace caravan
