#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/task.h"
#include "broker/destination.h"
#include "store/block_log.h"

// The broker, and all that refers to it, belongs to one loop. Destroy consumers and transactions
// before their session, and sessions before the broker. Front ends use broker/session.h.
namespace caravan::broker {

class Core;

// Where the dead letters of some destinations go.
struct DeadLetterRule {
  Destination pattern;
  std::string queue;
  bool is_prefix = false;  // Each source has a queue of its own: `queue`, then its name.
  bool takes_expired = true;
  bool takes_transient = false;
};

struct BrokerOptions {
  // Producers wait while one of these is reached.
  size_t memory_bytes = size_t{64} << 20;     // Messages in memory; the others wait on disk.
  size_t index_bytes = size_t{512} << 20;     // 32 for each waiting message.
  uint64_t disk_bytes = uint64_t{100} << 30;  // Waiting messages on disk.
  // What exceeds one of these is refused.
  size_t message_bytes = size_t{100} << 20;
  size_t transaction_bytes = size_t{256} << 20;
  size_t destinations = 100'000;

  // While producers wait, a client that has read none of its topics for this long is disconnected.
  Duration stall_limit = 30s;

  bool prioritized = false;  // Whether higher priorities overtake lower ones.
  std::string dead_letter_queue = "ActiveMQ.DLQ";
  // For other queues than that. The longest pattern that matches counts.
  std::vector<DeadLetterRule> dead_letter_rules;
};

// A queue, or a durable subscription to a topic. The last four count since the broker started.
struct QueueStatus {
  Destination destination;
  std::string subscription;  // "clientId:name", or empty for a queue.
  uint64_t messages = 0;     // With those that are delivered and not yet acknowledged.
  uint64_t bytes = 0;
  uint64_t consumers = 0;
  uint64_t damaged = 0;  // Found unreadable, and set aside until the next start.
  uint64_t enqueued = 0;
  uint64_t acknowledged = 0;
  uint64_t expired = 0;
  uint64_t rejected = 0;
};

// A point in the order of all changes. Mark 0 is always synced.
using Mark = uint64_t;

class Broker {
 public:
  // Recovers what `log` holds. For the local store, pass DataDirectory::open_journal().
  static Task<std::unique_ptr<Broker>> open(std::unique_ptr<store::BlockLog> log,
                                            BrokerOptions options = {});
  ~Broker();

  // Syncs all changes and saves a checkpoint. Without this nothing confirmed is lost, but the last
  // acknowledgements may be, and the next start takes longer.
  Task<> close();

  const BrokerOptions& options() const;
  // False while producers must wait.
  bool has_room() const;
  Task<> room();

  // Covers every change so far. Acknowledgements are synced a moment later unless someone waits.
  Mark mark() const;
  bool is_synced(Mark mark) const;
  // Throws if the store has failed.
  Task<> sync(Mark mark);
  Task<> sync() { return sync(mark()); }
  bool has_failed() const;
  // Waits until the store fails, and says why.
  Task<Error> failure();

  // The highest producer_sequence stored for one of the last 10,000 producers, even if that message
  // is long consumed. It may not be synced yet.
  std::optional<int64_t> last_stored(const std::string& producer) const;

  // Transactions that are prepared, and wait for an outcome.
  std::vector<std::string> prepared() const;
  // Throws Code::bad_message if there is none with this id. If `consumers_keep`, a rollback leaves
  // the acknowledged messages with their consumers, as Transaction::rollback() does.
  Task<> resolve(const std::string& id, bool commit, bool consumers_keep = false);

  // Sorted by name.
  std::vector<QueueStatus> status() const;
  // Drops a queue's messages, except those that consumers hold, and counts them.
  uint64_t purge(const std::string& queue);

  Core& core() { return *core_; }

 private:
  explicit Broker(std::unique_ptr<Core> core);

  std::unique_ptr<Core> core_;
};

}  // namespace caravan::broker
