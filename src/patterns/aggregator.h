#pragma once

#include <deque>
#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "base/text.h"
#include "caravan/extension.h"
#include "engine/inlet.h"
#include "engine/lane.h"
#include "io/timer.h"
#include "patterns/group_journal.h"

namespace caravan {

struct AggregateRules {
  std::string state_name;
  ExpressionPtr key;
  std::shared_ptr<AggregationStrategy> strategy;
  int64_t size = 0;
  ExpressionPtr size_expression;
  Duration timeout = 0ms;
  ExpressionPtr timeout_expression;
  Duration interval = 0ms;
  ExpressionPtr predicate;
  bool checks_input = false;
  bool follows_batch = false;
  bool completes_on_new_key = false;
  bool completes_on_stop = false;
  bool discards_on_timeout = false;
  bool discards_on_failure = false;
  bool ignores_invalid_keys = false;
  int closed_keys = -1;  // How many to remember; 0 is all.
};

// Merges messages into groups. A group holds its inputs' acks until its result has finished. When
// that would keep a source waiting, the inputs are journalled and their acks released instead.
class Aggregator final : public Step, public Service {
 public:
  Aggregator(AggregateRules rules, Runtime& runtime, std::shared_ptr<Inlet> output,
             std::shared_ptr<store::KeyValue> store);

  Task<> process(Exchange& exchange) override;

  Task<> start() override;
  void resume() override;
  void flush(Ending ending) override;
  Task<> stop() override;

 private:
  struct Group;
  using GroupPtr = std::shared_ptr<Group>;
  using Deadlines = std::multimap<Clock::time_point, Group*>;

  struct Group {
    Bytes key;
    Exchange merged;
    uint64_t count = 0;
    GroupJournal::Extent extent;
    std::vector<Ack> acks;
    std::vector<Exchange> unsaved;
    bool needs_snapshot = false;  // Its unsaved inputs were too many to keep.
    Clock::time_point deadline;
    std::optional<Deadlines::iterator> scheduled;
  };

  Group& open_group(const Bytes& key, const GroupJournal::Extent& extent);
  // Returns what completed the group, if anything did.
  std::string_view merge(Group& group, const Exchange& input);
  void schedule(Group& group, const Exchange& input);
  void hold(Group& group, const Exchange& input);
  GroupPtr close(Group& group);
  void complete(Group& group, std::string_view reason);
  void complete_all(std::string_view reason);
  void emit(const GroupPtr& group);
  void settle(Group& group, Outcome outcome);
  void expire();
  Task<> emit_waiting();
  void save(bool everything);
  Task<> write_and_release(GroupJournal::Changes changes, std::vector<Ack> acks);
  Task<> save_when_starved();
  Task<> complete_at_intervals();

  AggregateRules rules_;
  Runtime& runtime_;
  std::shared_ptr<Inlet> output_;
  std::shared_ptr<store::KeyValue> store_;
  GroupJournal journal_;

  std::unordered_map<std::string_view, GroupPtr> groups_;  // Each key views its group's own.
  std::unordered_set<Group*> holding_;                     // Those with inputs not on disk.
  size_t unsaved_ = 0;
  size_t unsaved_bytes_ = 0;
  Deadlines deadlines_;
  std::deque<GroupPtr> completed_;  // Waiting for room in the output.
  Signal emitted_;
  std::unordered_set<std::string, TextHash, std::equal_to<>> closed_;
  std::deque<std::string> closing_order_;
  int64_t batch_count_ = 0;
  bool running_ = false;

  Timer expiry_;
  Timer saver_;
  Task<> emitter_;
  Tasks tasks_;
};

}  // namespace caravan
