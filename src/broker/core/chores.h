#pragma once

#include <deque>
#include <queue>
#include <set>

#include "broker/core/ledger.h"

namespace caravan::broker {

class Core;

// Moves messages that may first have to be read back: rejected and expired ones to the dead-letter
// queue, and delayed ones to their destination. Each move is atomic.
class Chores {
 public:
  explicit Chores(Core& core) : core_(core) {}

  // The entries must be taken. The task finishes once the move is synced.
  Task<> reject(Ref ref, std::string cause);
  void expire(Ref ref) { add({Chore::expire, ref}); }
  // `ref` is on the schedule's shelf.
  void deliver_at(int64_t time, Ref ref);

  size_t waiting() const { return waiting_.size(); }
  // Lets a backlog go on expiring once there is nothing left to do.
  void when_idle(uint64_t backlog) { paused_.insert(backlog); }

 private:
  struct Chore {
    enum Kind : uint8_t { reject, expire, deliver } kind;
    Ref ref;
    std::string cause;
    Promise<Mark> moved;
  };
  struct Appointment {
    int64_t time;
    Ref ref;
    // The earliest is the greatest.
    bool operator<(const Appointment& other) const {
      return std::tie(time, ref.sequence) > std::tie(other.time, other.ref.sequence);
    }
  };

  void add(Chore chore);
  void keep_appointments();
  Task<> run();
  Task<> do_some();
  void dead_letter(const Chore& chore, Entry& entry);
  void deliver(Shelf& shelf, Entry& entry);

  Core& core_;
  std::deque<Chore> waiting_;
  std::set<uint64_t> paused_;
  std::priority_queue<Appointment> appointments_;
  Timer timer_;
  Signal added_;
  Task<> running_ = run();
};

}  // namespace caravan::broker
