#include "patterns/aggregator.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "engine/runtime.h"

namespace caravan {
namespace {

constexpr size_t most_groups = 1'000'000;
constexpr size_t most_completed = 64;
// Beyond these, a snapshot of each group is saved instead of its inputs.
constexpr size_t most_unsaved = 8192;
constexpr size_t most_unsaved_bytes = size_t{8} << 20;
constexpr Duration longest_hold = 1s;

Error refusal(std::string message, const char* java_class) {
  return Error(Code::bad_message, std::move(message)).as(java_class);
}

// A copy that is fit to keep: it pins no large buffer and refers to no running exchange.
Exchange kept_copy(const Exchange& input) {
  return {input.body.compact(), input.headers.compact(), input.properties.compact(),
          input.variables.compact()};
}

}  // namespace

Aggregator::Aggregator(AggregateRules rules, Runtime& runtime, std::shared_ptr<Inlet> output,
                       std::shared_ptr<store::KeyValue> store)
    : rules_(std::move(rules)),
      runtime_(runtime),
      output_(std::move(output)),
      store_(std::move(store)),
      journal_(*store_, rules_.state_name) {}

Task<> Aggregator::process(Exchange& exchange) {
  const Bytes key = rules_.key->evaluate(exchange).to_bytes();
  if (key.empty() && rules_.ignores_invalid_keys) co_return;
  if (key.empty())
    throw refusal("Invalid correlation key", "org.apache.camel.CamelExchangeException");
  if (!closed_.empty() && closed_.contains(key.view())) {
    throw refusal(fmt::format("The correlation key [{}] has been closed", printable(key)),
                  "org.apache.camel.processor.aggregate.ClosedCorrelationKeyException");
  }

  const auto found = groups_.find(key);
  if (found == groups_.end() && groups_.size() >= most_groups) {
    throw error(Code::bad_message, "aggregate already has {} open groups", most_groups);
  }
  if (found == groups_.end() && rules_.completes_on_new_key) complete_all("force");
  Group& group = found != groups_.end() ? *found->second : open_group(key, journal_.new_extent());
  std::string_view reason;
  const uint64_t before = group.count;
  try {
    reason = merge(group, exchange);
  } catch (...) {
    if (before == 0 || rules_.discards_on_failure) {
      settle(*close(group), Outcome::done);
    } else if (group.count > before) {
      // Only the completion test failed: the message is in its group, so it has not.
      log::warn(output_->route(), "cannot tell if a group is complete: {}",
                Error::current().describe());
      group.needs_snapshot = true;
      group.unsaved = {};
      co_return hold(group, exchange);
    }
    if (rules_.discards_on_failure) co_return;
    throw;
  }
  hold(group, exchange);
  if (!reason.empty()) complete(group, reason);

  if (rules_.follows_batch &&
      ++batch_count_ >= exchange.properties["CamelBatchSize"].to_integer()) {
    batch_count_ = 0;
    complete_all("consumer");
  }
  while (completed_.size() > most_completed) co_await emitted_.wait();
}

Aggregator::Group& Aggregator::open_group(const Bytes& key, const GroupJournal::Extent& extent) {
  const auto group = std::make_shared<Group>(Group{.key = Bytes(key.view()), .extent = extent});
  return *groups_.emplace(group->key, group).first->second;
}

std::string_view Aggregator::merge(Group& group, const Exchange& input) {
  const Bytes size_key = Bytes::fixed("CamelAggregatedSize");
  const Value wanted = rules_.size_expression ? rules_.size_expression->evaluate(input) : Value();
  const int64_t size =
      wanted.is_null() || wanted.to_integer() <= 0 ? rules_.size : wanted.to_integer();
  bool matches = false;
  if (rules_.predicate && rules_.checks_input) {
    Exchange counted = input;
    counted.properties.set(size_key, group.count + 1);
    matches = rules_.predicate->matches(counted);
  }

  if (group.count == 0) {
    group.merged = kept_copy(input);
    rules_.strategy->start(group.merged);
  } else {
    rules_.strategy->add(group.merged, input);
  }
  ++group.count;
  schedule(group, input);

  if (rules_.predicate && !rules_.checks_input) {
    group.merged.properties.set(size_key, group.count);
    matches = rules_.predicate->matches(group.merged);
  }
  if (matches) return "predicate";
  return size > 0 && group.count >= static_cast<uint64_t>(size) ? "size" : "";
}

void Aggregator::schedule(Group& group, const Exchange& input) {
  Duration timeout = rules_.timeout;
  if (rules_.timeout_expression) {
    const Value wanted = rules_.timeout_expression->evaluate(input);
    if (!wanted.is_null() && wanted.to_integer() > 0) timeout = Duration(wanted.to_integer());
  }
  if (timeout <= 0ms) return;
  // A later deadline is only noted, and found when the earlier one comes.
  group.deadline = Clock::now() + timeout;
  if (group.scheduled && (*group.scheduled)->first <= group.deadline) return;
  if (group.scheduled) deadlines_.erase(*group.scheduled);
  const auto place = deadlines_.emplace(group.deadline, &group);
  group.scheduled = place;
  if (running_ && place == deadlines_.begin()) expiry_.start(timeout, [this] { expire(); });
}

void Aggregator::expire() {
  const auto now = Clock::now();
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
    Group& group = *deadlines_.begin()->second;
    if (group.deadline <= now) {
      complete(group, "timeout");
    } else {
      deadlines_.erase(deadlines_.begin());
      group.scheduled = deadlines_.emplace(group.deadline, &group);
    }
  }
  if (!deadlines_.empty()) expiry_.start(deadlines_.begin()->first - now, [this] { expire(); });
}

void Aggregator::hold(Group& group, const Exchange& input) {
  const Ack& ack = input.progress.unit->ack;
  if (group.acks.empty()) holding_.insert(&group);
  if (group.acks.empty() || !group.acks.back().same_source(ack)) group.acks.push_back(ack.share());
  if (!saver_.pending()) saver_.start(longest_hold, [this] { save(false); });
  if (group.needs_snapshot) return;

  group.unsaved.push_back(kept_copy(input));
  unsaved_bytes_ += input.body.weight();
  if (++unsaved_ <= most_unsaved && unsaved_bytes_ <= most_unsaved_bytes) return;
  for (Group* holder : holding_) {
    holder->needs_snapshot = true;
    holder->unsaved = {};
  }
  unsaved_ = unsaved_bytes_ = 0;
}

// Unless `everything`, a group is skipped while none of its sources is waiting for it.
void Aggregator::save(bool everything) {
  GroupJournal::Changes changes;
  std::vector<Ack> acks;
  std::erase_if(holding_, [&](Group* group) {
    if (!everything && std::ranges::all_of(group->acks, &Ack::running)) return false;
    GroupJournal::Changes own;
    GroupJournal::Extent extent = group->extent;
    try {
      if (group->needs_snapshot) {
        journal_.erase(own, extent);
        journal_.append(own, extent, {group->key, group->count, group->merged});
      }
      for (const Exchange& input : group->unsaved)
        journal_.append(own, extent, {group->key, 0, input});
    } catch (const Error& failure) {
      log::warn(output_->route(), "a group stays unacknowledged, as it cannot be saved: {}",
                failure.message());
      return false;
    }
    group->extent = extent;
    group->needs_snapshot = false;
    group->unsaved = {};
    std::ranges::move(own, std::back_inserter(changes));
    std::ranges::move(std::exchange(group->acks, {}), std::back_inserter(acks));
    return true;
  });
  if (holding_.empty()) unsaved_ = unsaved_bytes_ = 0;
  if (!holding_.empty() && !everything) saver_.start(longest_hold, [this] { save(false); });
  if (!changes.empty()) tasks_.add(write_and_release(std::move(changes), std::move(acks)));
}

Task<> Aggregator::write_and_release(GroupJournal::Changes changes, std::vector<Ack> acks) {
  const Lane::Busy busy;
  try {
    co_await journal_.write(std::move(changes));
    for (Ack& ack : acks) ack.done();
  } catch (const Error& failure) {
    // The acks go back as retries.
    runtime_.count_failure(output_->route(), failure.during("cannot save open groups"), "");
  }
}

Task<> Aggregator::save_when_starved() {
  for (;;) {
    co_await Lane::current().starved.wait();
    save(false);
  }
}

Aggregator::GroupPtr Aggregator::close(Group& group) {
  if (group.scheduled) deadlines_.erase(*group.scheduled);
  holding_.erase(&group);
  for (const Exchange& input : std::exchange(group.unsaved, {})) {
    unsaved_ -= std::min<size_t>(unsaved_, 1);
    unsaved_bytes_ -= std::min(unsaved_bytes_, input.body.weight());
  }
  return std::move(groups_.extract(group.key.view()).mapped());
}

void Aggregator::complete(Group& group, std::string_view reason) {
  const GroupPtr closed = close(group);
  if (rules_.closed_keys >= 0) {
    closed_.insert(closing_order_.emplace_back(group.key.view()));
    if (closing_order_.size() > (rules_.closed_keys > 0 ? rules_.closed_keys : most_groups)) {
      closed_.erase(closing_order_.front());
      closing_order_.pop_front();
    }
  }
  if (reason == "timeout" && rules_.discards_on_timeout) return settle(group, Outcome::done);

  group.merged.properties.set(Bytes::fixed("CamelAggregatedSize"), group.count);
  group.merged.properties.set(Bytes::fixed("CamelAggregatedCompletedBy"), reason);
  group.merged.properties.set(Bytes::fixed("CamelAggregatedCorrelationKey"),
                              Value::text(group.key));
  if (running_ && completed_.empty() && output_->has_room()) return emit(closed);
  completed_.push_back(closed);
  if (running_ && !emitter_.pending()) emitter_ = emit_waiting();
}

void Aggregator::complete_all(std::string_view reason) {
  std::vector<GroupPtr> all;
  all.reserve(groups_.size());
  for (const auto& entry : groups_) all.push_back(entry.second);
  std::ranges::sort(all, {}, [](const GroupPtr& group) { return group->extent.group; });
  for (const GroupPtr& group : all) {
    const auto open = groups_.find(group->key);
    if (open != groups_.end() && open->second == group) complete(*group, reason);
  }
}

Task<> Aggregator::emit_waiting() {
  const Lane::Busy busy;
  co_await yield();
  while (!completed_.empty()) {
    co_await output_->room();
    const GroupPtr group = std::move(completed_.front());
    completed_.pop_front();
    emit(group);
    emitted_.wake_all();
  }
}

void Aggregator::emit(const GroupPtr& group) {
  Exchange result = std::move(group->merged);
  result.pattern = Pattern::in_only;
  result.progress = {};
  try {
    rules_.strategy->finish(result);
  } catch (...) {
    result.fail(Error::current());
  }
  output_->submit(std::move(result),
                  Ack([this, group](Outcome outcome, const Error*) { settle(*group, outcome); }));
}

// An unfinished group keeps its records, and so is recovered at the next start.
void Aggregator::settle(Group& group, Outcome outcome) {
  for (Ack& ack : std::exchange(group.acks, {})) ack.settle(outcome);
  if (outcome == Outcome::retry || group.extent.first == group.extent.end) return;
  GroupJournal::Changes changes;
  journal_.erase(changes, group.extent);
  tasks_.add(write_and_release(std::move(changes), {}));
}

Task<> Aggregator::complete_at_intervals() {
  for (auto next = Clock::now() + rules_.interval;; next += rules_.interval) {
    co_await sleep(next - Clock::now());
    complete_all("interval");
  }
}

Task<> Aggregator::start() {
  // A group's last record may complete it, and its extent must be whole by then.
  Group* current = nullptr;
  std::string_view reason;
  const auto finish_current = [&] {
    if (current != nullptr && !reason.empty()) complete(*current, std::exchange(reason, ""));
  };
  co_await journal_.read([&](const GroupJournal::Extent& extent, GroupJournal::Record record) {
    if (current == nullptr || current->extent.group != extent.group) {
      finish_current();
      // An earlier group of this key had completed, and its result had not finished.
      if (const auto earlier = groups_.find(record.key); earlier != groups_.end())
        complete(*earlier->second, "force");
      current = &open_group(record.key, extent);
    }
    current->extent.end = extent.end;
    if (record.merged == 0) {
      reason = merge(*current, record.message);
    } else {
      current->merged = std::move(record.message);
      current->count = record.merged;
      schedule(*current, current->merged);
    }
  });
  finish_current();
  if (!groups_.empty()) log::info(output_->route(), "recovered {} open groups", groups_.size());
}

void Aggregator::resume() {
  running_ = true;
  if (!completed_.empty()) emitter_ = emit_waiting();
  expire();
  tasks_.add(save_when_starved());
  if (rules_.interval > 0ms) tasks_.add(complete_at_intervals());
}

void Aggregator::flush(Ending ending) {
  // With no more input, waiting for a timeout could not change any group.
  if (ending == Ending::input_ended) {
    while (!deadlines_.empty() && !rules_.discards_on_timeout)
      complete(*deadlines_.begin()->second, "timeout");
    if (rules_.interval > 0ms) complete_all("interval");
  }
  if (rules_.completes_on_stop) complete_all("force");
  save(true);
}

Task<> Aggregator::stop() {
  running_ = false;
  expiry_.cancel();
  saver_.cancel();
  emitter_ = {};
  tasks_.cancel();
  size_t held = 0;
  for (const Group* group : holding_) held += group->acks.size();
  for (const GroupPtr& group : completed_) held += group->acks.size();
  runtime_.count_unfinished(output_->route(), held, "in open groups");
  if (const size_t saved = groups_.size() - holding_.size(); saved > 0) {
    log::info(output_->route(), "{} open groups are saved, and go on at the next start", saved);
  }
  holding_.clear();
  deadlines_.clear();
  groups_.clear();
  completed_.clear();
  return {};
}

}  // namespace caravan
