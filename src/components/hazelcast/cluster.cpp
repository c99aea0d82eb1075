#include "components/hazelcast/cluster.h"

#include "base/log.h"
#include "base/random.h"
#include "flow/batcher.h"
#include "io/timer.h"

namespace caravan::hazelcast {
namespace {

constexpr std::string_view temporary_prefix = "caravan.reply.";
constexpr Duration tending_period = 5s;
constexpr Duration lease_life = 4 * tending_period;

}  // namespace

class Cluster::Outbox {
 public:
  Outbox(Client& client, Destination destination)
      : client_(client), destination_(std::move(destination)) {}

  Task<> send(std::string data) {
    Item item{std::move(data), ++added_};
    Task<> sent = item.sent.task();
    const size_t size = item.data.size();
    batcher_.add(std::move(item), size);
    return sent;
  }

  bool idle() const { return batcher_.idle(); }

 private:
  struct Item {
    std::string data;
    uint64_t number = 0;
    Promise<> sent;
  };

  // False if there was no room.
  Task<bool> write(std::span<const std::string> items) {
    if (destination_.kind == Destination::Kind::reliable_topic) {
      const ReliableTopic topic(client_, destination_.name);
      if (co_await topic.publish(items)) co_return true;
      co_await sleep(50ms);
      co_return false;
    }
    if (destination_.kind == Destination::Kind::topic) {
      const Topic topic{client_, destination_.name};
      co_await topic.publish(items);
      co_return true;
    }
    const Queue queue{client_, destination_.name};
    // A late reply brings a destroyed queue back, and it must then be found by the next sweep.
    if (destination_.temporary && !std::exchange(announced_, true)) co_await queue.create();
    co_return co_await (items.size() == 1 ? queue.offer(items.front(), 500ms)
                                          : queue.add_all(items));
  }

  Task<> send_batch(std::vector<Item>& batch) {
    std::vector<std::string> data;
    data.reserve(batch.size());
    for (Item& item : batch) data.push_back(std::move(item.data));
    for (size_t next = 0; next < batch.size();) {
      // What was queued behind an outage fails with it, or it would overtake the retries.
      if (outage_ && batch[next].number <= outage_through_) {
        batch[next++].sent.fail(*outage_);
        continue;
      }
      const size_t count = std::min(at_once_, batch.size() - next);
      try {
        const bool written = co_await write(std::span(data).subspan(next, count));
        at_once_ = written ? std::min<size_t>(2 * at_once_, ReliableTopic::most_items)
                           : std::max<size_t>(count / 4, 1);
        for (size_t i = 0; written && i < count; ++i) batch[next++].sent.set();
      } catch (const Error& failure) {
        for (size_t i = 0; i < count; ++i) batch[next++].sent.fail(failure);
        if (failure.code() != Code::unavailable) continue;
        outage_ = failure;
        outage_through_ = added_;
      }
    }
  }

  Client& client_;
  Destination destination_;
  bool announced_ = false;
  uint64_t added_ = 0;
  size_t at_once_ = ReliableTopic::most_items;
  std::optional<Error> outage_;
  uint64_t outage_through_ = 0;
  Batcher<Item> batcher_{{.items = ReliableTopic::most_items, .bytes = size_t{1} << 20},
                         [this](std::vector<Item>& batch) { return send_batch(batch); }};
};

Cluster::Cluster(ClientOptions options) : options_(options), client_(std::move(options)) {}

Cluster::~Cluster() = default;

Task<> Cluster::send(const Destination& destination, std::string item) {
  auto& outbox = outboxes_[{destination.kind, destination.name}];
  if (!outbox) outbox = std::make_unique<Outbox>(client_, destination);
  return outbox->send(std::move(item));
}

Task<Destination> Cluster::create_temporary_queue() {
  const Queue queue{client_, std::string(temporary_prefix) + random_uuid()};
  co_await leases_.renew(queue.name, lease_life);
  temporaries_.insert(queue.name);
  co_await queue.create();
  co_return Destination{.name = queue.name, .temporary = true};
}

Task<> Cluster::sweep() {
  for (const std::string& name : co_await all_queues(client_)) {
    if (!name.starts_with(temporary_prefix) || temporaries_.contains(name) ||
        co_await leases_.is_held(name))
      continue;
    const Queue abandoned{client_, name};
    co_await abandoned.destroy();
  }
}

Task<> Cluster::tend_temporary_queues() {
  for (;; co_await sleep(tending_period)) {
    std::erase_if(outboxes_, [](const auto& entry) { return entry.second->idle(); });
    try {
      for (const std::string& name : std::set(temporaries_))
        co_await leases_.renew(name, lease_life);
      co_await sweep();
    } catch (const Error& failure) {
      log::debug("hazelcast", "cannot tend temporary queues: {}", failure.message());
    }
  }
}

Task<> Cluster::start() {
  try {
    co_await client_.member_for("");
  } catch (const Error& failure) {
    if (failure.code() == Code::denied)
      throw Error(Code::bad_config, failure.message()).hint(failure.hint());
    log::warn("hazelcast", "{}", failure.message());
  }
  tender_ = tend_temporary_queues();
}

Task<> Cluster::stop() {
  tender_ = {};
  outboxes_.clear();
  try {
    for (const std::string& name : temporaries_) {
      const Queue queue{client_, name};
      co_await with_deadline(queue.destroy(), 1s, Error(Code::timeout, "no answer"));
    }
  } catch (const Error& failure) {
    log::debug("hazelcast", "a temporary queue is left to a later sweep: {}", failure.message());
  }
  client_.close();
}

}  // namespace caravan::hazelcast
