#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "broker/core/index.h"
#include "broker/core/message_cache.h"
#include "broker/core/record_log.h"

namespace caravan::broker {

// The messages of one queue or subscription. The ledger does not look into its definition.
struct Shelf {
  uint64_t id = 0;
  std::string definition;  // Empty if nothing on the shelf survives a restart.
  bool declared = false;   // The definition is in the log.
  bool in_demand = false;  // Worth keeping new messages in memory for.
  Index index;
  uint64_t bytes = 0;
  size_t cached_bytes = 0;
  size_t damaged = 0;
  int64_t first_expiry = INT64_MAX;  // No entry expires before this.
};

// One message on one shelf. Either may have gone.
struct Ref {
  uint64_t shelf = 0;
  uint64_t sequence = 0;
};

// Which messages wait where. Every change is made in memory and recorded in the log at once, and a
// message's content moves between memory and the log as space and demand allow.
class Ledger {
 public:
  Ledger(std::unique_ptr<store::BlockLog> log, const BrokerOptions& options);
  Task<> recover();

  RecordLog& log() { return log_; }
  // Counts recorded changes, so that a caller can tell whether it made any.
  uint64_t changes() const { return changes_; }
  Mark mark_since(uint64_t changes) const { return changes == changes_ ? 0 : log_.mark(); }

  std::unordered_map<uint64_t, Shelf>& shelves() { return shelves_; }
  Shelf& create(std::string definition);
  // Makes the shelf survive a restart. Its first persistent message does so too.
  void declare(Shelf& shelf);
  void drop(Shelf& shelf);

  uint64_t next_sequence() const { return next_sequence_; }
  // Gives the message the next sequence. Unless it is `prepaid` with RecordLog::reserve, this
  // throws and changes nothing if the log has no room. A prepaid message is always gated.
  void add(std::span<Shelf* const> shelves, Message&& message, int64_t expires, bool prepaid);
  std::pair<Shelf*, Entry*> find(Ref ref);
  void remove(Shelf& shelf, Entry& entry);
  void count_delivery(Shelf& shelf, Entry& entry);
  std::optional<int64_t> last_stored(const std::string& producer) const;

  bool is_visible(const Entry& entry) const { return !entry.gated || entry.sequence <= visible_; }
  // Call after progress in the log. Opens the gates, or removes what a failed log never stored.
  void note_progress();

  // The entry must have a slot.
  const std::shared_ptr<const Message>& message(const Entry& entry) const {
    return cache_.message(entry.slot);
  }
  // Brings messages into memory, or marks them as damaged.
  Task<> load(std::vector<Ref> refs);
  // Lets go of the copy in memory, if the log has one.
  void unload(Shelf& shelf, Entry& entry);
  // Whether the shelf should have no more messages in memory.
  bool is_crowded(const Shelf& shelf) const;
  // Copies messages to the end of the log. Says whether any moved.
  Task<bool> relocate(std::vector<Ref> refs);

  bool has_room() const;
  Signal& room() { return room_; }
  uint64_t entries() const { return entries_; }
  uint64_t bytes_freed() const { return bytes_freed_; }

  // Writes the checkpoint.
  void describe(binary::LittleWriter& out);

 private:
  enum Record : char {
    declare_record = 'D',
    drop_record = 'X',
    message_record = 'M',
    remove_record = 'R',
    delivery_record = 'C',
    producer_record = 'P'
  };
  struct Producer {
    int64_t sequence = 0;
    uint64_t seen = 0;
  };
  using Contents = std::unordered_map<uint64_t, Bytes>;

  binary::LittleWriter begin_record(Record kind);
  binary::LittleWriter begin_message(const Entry& entry, std::span<Shelf* const> shelves);
  bool should_spool(std::span<Shelf* const> shelves, size_t weight);
  void push(Shelf& shelf, const Entry& entry);
  void forget(Shelf& shelf, Entry& entry);
  void cache(Shelf& shelf, Entry& entry, uint32_t slot);
  void uncache(Shelf& shelf, Entry& entry);
  void note_producer(std::string name, int64_t sequence);
  // The stored form of the messages, by sequence; empty if damaged.
  Task<Contents> read(std::span<const Ref> refs);

  void restore(binary::LittleReader& in);
  void replay(Page page, std::string_view record);
  void replay_message(Page page, binary::LittleReader& in);
  Shelf& recover_shelf(uint64_t id, std::string_view definition);
  void recover_entry(Shelf& shelf, Entry entry);

  const BrokerOptions& options_;
  RecordLog log_;
  std::string record_;
  uint64_t changes_ = 0;

  std::unordered_map<uint64_t, Shelf> shelves_;
  std::unordered_map<std::string, Producer> producers_;
  uint64_t producers_seen_ = 0;
  uint64_t next_shelf_ = 1;
  uint64_t next_sequence_ = 1;

  std::deque<std::pair<Mark, uint64_t>> gates_;  // The last gated sequence of each batch.
  uint64_t visible_ = 0;

  MessageCache cache_;
  uint64_t entries_ = 0;
  uint64_t bytes_stored_ = 0;
  uint64_t bytes_freed_ = 0;
  Signal room_;
};

}  // namespace caravan::broker
