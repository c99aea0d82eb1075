#include "broker/core/chores.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "broker/core/core.h"
#include "broker/core/schedule.h"
#include "io/loop.h"

namespace caravan::broker {
namespace {

constexpr size_t chores_at_once = 128;
constexpr size_t bytes_at_once = size_t{4} << 20;
constexpr size_t most_due = 16384;

// With the whole name of the queue.
DeadLetterRule rule_for(const Destination& source, const BrokerOptions& options) {
  DeadLetterRule best{.queue = options.dead_letter_queue};
  for (const DeadLetterRule& rule : options.dead_letter_rules) {
    if (rule.pattern.covers(source) && rule.pattern.name.size() >= best.pattern.name.size())
      best = rule;
  }
  if (best.is_prefix)
    best.queue = source.name.starts_with(best.queue) ? source.name : best.queue + source.name;
  return best;
}

}  // namespace

void Chores::add(Chore chore) {
  waiting_.push_back(std::move(chore));
  added_.wake_all();
}

Task<> Chores::reject(Ref ref, std::string cause) {
  Chore chore{Chore::reject, ref, std::move(cause)};
  Task<Mark> moved = chore.moved.task();
  add(std::move(chore));
  const Mark mark = co_await moved;
  co_await core_.ledger().log().sync(mark);
}

void Chores::deliver_at(int64_t time, Ref ref) {
  appointments_.push({time, ref});
  if (appointments_.top().ref.sequence == ref.sequence)
    timer_.start(0ms, [this] { keep_appointments(); });
}

void Chores::keep_appointments() {
  const int64_t now = epoch_milliseconds();
  for (; !appointments_.empty(); appointments_.pop()) {
    const Appointment& next = appointments_.top();
    if (next.time > now || waiting() >= most_due) {
      // Looks again each second, in case the clock is set.
      const Duration delay(std::clamp<int64_t>(next.time - now, 1, 1000));
      return timer_.start(delay, [this] { keep_appointments(); });
    }
    add({Chore::deliver, next.ref});
  }
}

Task<> Chores::run() {
  for (;;) {
    while (waiting_.empty()) co_await added_.wait();
    bool failed = false;
    try {
      co_await do_some();
    } catch (const Error& cause) {
      log::warn("broker", "cannot move a dead or delayed message yet: {}", cause.message());
      for (Chore& chore : waiting_) chore.moved.fail(cause);
      failed = true;
    }
    co_await (failed ? sleep(1s) : breathe());
    if (!waiting_.empty()) continue;
    for (const uint64_t id : std::exchange(paused_, {})) {
      if (Backlog* backlog = core_.directory().find(id)) {
        backlog->expire(epoch_milliseconds());
        backlog->wake();
      }
    }
  }
}

Task<> Chores::do_some() {
  Ledger& ledger = core_.ledger();
  std::vector<Ref> absent;
  size_t count = 0;
  for (size_t bytes = 0; count < std::min(waiting(), chores_at_once) && bytes < bytes_at_once;
       ++count) {
    const Entry* entry = ledger.find(waiting_[count].ref).second;
    if (entry == nullptr) continue;
    bytes += entry->size;
    if (entry->slot == 0) absent.push_back(waiting_[count].ref);
  }
  if (!absent.empty()) co_await ledger.load(std::move(absent));

  for (; count > 0; --count, waiting_.pop_front()) {
    Chore& chore = waiting_.front();
    const uint64_t changes = ledger.changes();
    const auto [shelf, entry] = ledger.find(chore.ref);
    if (entry != nullptr && entry->state != Entry::damaged) {
      if (entry->slot == 0) co_return;  // It was unloaded meanwhile.
      chore.kind == Chore::deliver ? deliver(*shelf, *entry) : dead_letter(chore, *entry);
    }
    chore.moved.set(ledger.mark_since(changes));
  }
}

void Chores::dead_letter(const Chore& chore, Entry& entry) {
  Backlog& backlog = *core_.directory().find(chore.ref.shelf);
  const std::shared_ptr<const Message> dead = core_.ledger().message(entry);
  const Destination& source =
      backlog.is_queue() ? backlog.definition().destination : dead->destination;
  const DeadLetterRule rule = rule_for(source, core_.options());
  const Destination queue = Destination::queue(rule.queue);
  const bool expired = chore.kind == Chore::expire;
  const bool is_kept =
      (dead->persistent || rule.takes_transient) && (!expired || rule.takes_expired);
  if (is_kept) {
    Message letter = *dead;
    letter.persistent = true;
    if (source != queue) letter.original_destination = source;
    letter.destination = queue;
    letter.expires = 0;
    letter.producer.clear();
    letter.set_property(dead_letter_cause, expired ? "Message Expired" : chore.cause);
    if (dead->expires != 0) letter.set_property("originalExpiration", dead->expires);
    core_.directory().open(queue, true);
    core_.deliver_now(std::move(letter), 0, false);
  }
  if (!expired) {
    log::warn("broker", "message {} from {} is {}: {}", printable(dead->id),
              printable(source.str()),
              is_kept ? "moved to " + queue.name : "dropped, as it is not persistent",
              printable(chore.cause));
  }
  backlog.discard(entry, expired);
}

void Chores::deliver(Shelf& shelf, Entry& entry) {
  Message due = *core_.ledger().message(entry);
  const Schedule schedule = Schedule::take_from(due);
  const bool prepaid = due.persistent;
  if (prepaid) core_.ledger().log().reserve(2 * due.weight());
  // The queue may have been forgotten in a restart, since it was empty.
  if (!due.destination.is_temporary()) core_.directory().open(due.destination, true);
  if (schedule.repeat != 0) {
    Message again = due;
    again.id = core_.next_message_id();
    again.set_property(scheduled_delay, std::max<int64_t>(schedule.period, 1));
    again.set_property(scheduled_period, schedule.period);
    again.set_property(scheduled_repeat, std::max<int64_t>(schedule.repeat - 1, -1));
    core_.publish(std::move(again), 0, prepaid);
  }
  // As in ActiveMQ, the time to live starts with the delivery.
  const int64_t now = epoch_milliseconds();
  if (due.expires > 0 && due.timestamp > 0 && due.expires < Entry::latest_time) {
    due.expires = now + std::max<int64_t>(due.expires - due.timestamp, 0);
  }
  due.timestamp = now;
  core_.deliver_now(std::move(due), 0, prepaid);
  core_.ledger().remove(shelf, entry);
  if (shelf.index.is_sparse()) shelf.index.compact({});
}

}  // namespace caravan::broker
