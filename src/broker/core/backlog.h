#pragma once

#include <array>
#include <unordered_map>

#include "broker/core/definition.h"
#include "broker/core/ledger.h"
#include "broker/selector.h"

namespace caravan::broker {

class Core;
class Subscriber;

// A queue, or one subscription to topics. It hands the messages of its shelf to its subscribers.
class Backlog {
 public:
  Backlog(Core& core, Shelf& shelf, Definition definition);

  uint64_t id() const { return shelf_.id; }
  Shelf& shelf() { return shelf_; }
  const Definition& definition() const { return definition_; }
  bool is_queue() const { return definition_.kind == Definition::Kind::queue; }
  // Whether a message that session `sender` publishes to a topic belongs here.
  bool listens_to(const Message& message, uint64_t sender) const;

  void attach(Subscriber& subscriber);
  void detach(Subscriber& subscriber);
  size_t consumers() const { return readers_.size(); }
  // The last look found nothing more for the subscriber.
  bool has_nothing_for(const Subscriber& subscriber) const;

  // Asks for a dispatch.
  void wake();
  void note_added();
  // Delivers up to `budget` messages, and takes those from it.
  void dispatch(size_t& budget);

  // What can become of a taken entry.
  void acknowledge(Entry& entry);
  void release(Entry& entry, bool seen);
  void discard(Entry& entry, bool expired);

  void expire(int64_t now);
  uint64_t purge();
  QueueStatus status();

 private:
  // Each priority is searched apart, if priorities count.
  using Cursors = std::array<Index::Position, 10>;
  struct Reader {
    Subscriber* subscriber;
    Cursors next{};  // The subscriber wants nothing before these.
    bool at_end = false;
  };
  struct Group {
    const Subscriber* owner;
    uint64_t last_sequence;
  };
  enum class Offer : uint8_t { delivered, blocked, nothing };

  size_t lane_of(const Entry& entry) const;
  bool dispatch_among(size_t first, size_t last, size_t& budget);
  bool offer(Reader& reader);
  Offer offer_from(Reader& reader, size_t lane);
  bool claims(const Subscriber& subscriber, const Entry& entry);
  void deliver(Subscriber& subscriber, Entry& entry);
  bool start_expiring(Entry& entry);
  Task<> load(Index::Position from, size_t lane);
  void remove(Entry& entry);
  void rewind();
  void forget_idle_groups();
  void compact();

  Core& core_;
  Ledger& ledger_;
  Shelf& shelf_;
  Index& index_;
  const Definition definition_;
  const std::vector<Destination> topics_;
  const Selector selector_;
  const size_t lanes_;

  std::vector<Reader> readers_;  // Highest priority first, then oldest first.
  uint64_t roster_ = 0;          // Changes with `readers_`.
  const Subscriber* exclusive_ = nullptr;
  size_t turn_ = 0;
  Cursors first_ready_{};
  std::unordered_map<std::string, Group> groups_;
  size_t most_groups_ = 65536;

  int64_t now_ = 0;
  bool woken_ = false;
  QueueStatus counts_;
  Task<> loading_;
};

}  // namespace caravan::broker
