#include "broker/broker.h"

#include <algorithm>

#include "broker/core/core.h"

namespace caravan::broker {

Task<std::unique_ptr<Broker>> Broker::open(std::unique_ptr<store::BlockLog> log,
                                           BrokerOptions options) {
  auto core = std::make_unique<Core>(std::move(log), std::move(options));
  co_await core->open();
  co_return std::unique_ptr<Broker>(new Broker(std::move(core)));
}

Broker::Broker(std::unique_ptr<Core> core) : core_(std::move(core)) {}
Broker::~Broker() = default;

Task<> Broker::close() { return core_->close(); }

const BrokerOptions& Broker::options() const { return core_->options(); }
bool Broker::has_room() const { return core_->ledger().has_room(); }

Task<> Broker::room() {
  while (!has_room()) co_await core_->ledger().room().wait();
}

Mark Broker::mark() const { return core_->ledger().log().mark(); }
bool Broker::is_synced(Mark mark) const { return core_->ledger().log().is_synced(mark); }
Task<> Broker::sync(Mark mark) {
  return is_synced(mark) ? Task<>() : core_->ledger().log().sync(mark);
}
bool Broker::has_failed() const { return core_->ledger().log().failure().has_value(); }

Task<Error> Broker::failure() {
  RecordLog& log = core_->ledger().log();
  while (!log.failure()) co_await log.progress().wait();
  co_return *log.failure();
}

std::optional<int64_t> Broker::last_stored(const std::string& producer) const {
  return core_->ledger().last_stored(producer);
}

std::vector<std::string> Broker::prepared() const { return core_->prepared(); }

Task<> Broker::resolve(const std::string& id, bool commit, bool consumers_keep) {
  core_->resolve(id, commit, consumers_keep);
  co_await sync();
}

std::vector<QueueStatus> Broker::status() const {
  std::vector<QueueStatus> all;
  for (const auto& [id, backlog] : core_->directory().all()) {
    if (backlog->is_queue() || !backlog->definition().name.empty())
      all.push_back(backlog->status());
  }
  std::ranges::sort(all, {}, [](const QueueStatus& status) {
    return std::tie(status.destination.name, status.subscription);
  });
  return all;
}

uint64_t Broker::purge(const std::string& queue) {
  Backlog* backlog = core_->directory().find_queue(Destination::queue(queue));
  return backlog != nullptr ? backlog->purge() : 0;
}

}  // namespace caravan::broker
