#include "broker/core/core.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "broker/core/schedule.h"
#include "broker/core/subscriber.h"

namespace caravan::broker {

using Kind = Definition::Kind;

// Message ids have ActiveMQ's shape, which its clients parse: connection, session, producer,
// number.
Core::Core(std::unique_ptr<store::BlockLog> log, BrokerOptions options)
    : options_(std::move(options)),
      id_prefix_("ID:" + to_hex(random_bytes(8)) + "-1:1:1:1:"),
      ledger_(std::move(log), options_) {}

Task<> Core::open() {
  co_await ledger_.recover();
  for (auto& [id, shelf] : ledger_.shelves()) recover(shelf);
  if (schedule_ == nullptr) schedule_ = &ledger_.create(Definition{Kind::schedule}.encode());
  reclaimer_.start();
  tasks_.add(follow_log());
  tasks_.add(sweep());
}

void Core::recover(Shelf& shelf) {
  Definition definition = Definition::decode(shelf.definition);
  switch (definition.kind) {
    case Kind::queue:
    case Kind::subscription:
      directory_.add(shelf, std::move(definition));
      return;
    case Kind::schedule:
      schedule_ = &shelf;
      for (const Entry& entry : shelf.index) {
        if (entry.state != Entry::gone)
          chores_.deliver_at(entry.expires, {shelf.id, entry.sequence});
      }
      return;
    case Kind::prepared: {
      Work work = Work::decode(definition.work);
      for (const auto& ack : work.acks) {
        if (Entry* entry = ledger_.find(ack.ref).second) entry->state = Entry::taken;
      }
      prepared_[definition.name] = {&shelf, std::move(work)};
      return;
    }
  }
  throw Error(Code::corrupt, "the journal defines something of an unknown kind");
}

Task<> Core::close() {
  co_await ledger_.log().sync(ledger_.log().mark());
  co_await reclaimer_.finish();
}

Task<> Core::follow_log() {
  for (;;) {
    co_await ledger_.log().progress().wait();
    ledger_.note_progress();
    dispatcher_.note_sync();
  }
}

Task<> Core::sweep() {
  for (;;) {
    co_await sleep(1s);
    const int64_t now = epoch_milliseconds();
    for (const auto& [id, backlog] : directory_.all()) backlog->expire(now);
  }
}

std::string Core::next_message_id() {
  std::array<char, 64> id{};
  char* digits = id.data() + id_prefix_.copy(id.data(), id.size());
  return {id.data(), std::to_chars(digits, id.data() + id.size(), next_id()).ptr};
}

void Core::publish(Message&& message, uint64_t sender, bool prepaid) {
  const Schedule schedule = Schedule::of(message);
  if (!schedule.is_set) return deliver_now(std::move(message), sender, prepaid);
  const int64_t due = epoch_milliseconds() + schedule.delay;
  const Ref ref{schedule_->id, ledger_.next_sequence()};
  ledger_.add({&schedule_, 1}, std::move(message), due, prepaid);
  chores_.deliver_at(due, ref);
}

void Core::deliver_now(Message&& message, uint64_t sender, bool prepaid) {
  targets_.clear();
  directory_.route(message, sender, targets_);
  if (targets_.empty()) return;
  shelves_.clear();
  for (Backlog* backlog : targets_) shelves_.push_back(&backlog->shelf());
  const int64_t expires = message.expires;
  ledger_.add(shelves_, std::move(message), expires, prepaid);
  for (Backlog* backlog : targets_) backlog->note_added();
}

void Core::acknowledge(Ref ref) {
  Backlog* backlog = directory_.find(ref.shelf);
  if (backlog == nullptr) return;
  if (Entry* entry = backlog->shelf().index.find(ref.sequence)) backlog->acknowledge(*entry);
}

void Core::release(Ref ref, bool seen) {
  Backlog* backlog = directory_.find(ref.shelf);
  if (backlog == nullptr) return;
  if (Entry* entry = backlog->shelf().index.find(ref.sequence)) backlog->release(*entry, seen);
}

void Core::apply(Work& work) {
  size_t stored_bytes = 0;
  for (const Message& message : work.sends) {
    if (message.destination.is_temporary()) continue;
    directory_.open(message.destination, true);  // It may have been removed meanwhile.
    if (message.persistent) stored_bytes += message.weight();
  }
  if (stored_bytes > 0) ledger_.log().reserve(stored_bytes);
  for (const auto& ack : work.acks) acknowledge(ack.ref);
  for (Message& message : work.sends) publish(std::move(message), work.sender, stored_bytes > 0);
  // With nothing in the log after all, no commit would open the gates.
  if (stored_bytes > 0) ledger_.log().progress().wake_all();
}

void Core::prepare(std::string id, Work& work) {
  if (prepared_.contains(id)) {
    throw Error(Code::bad_message, "a transaction with this id is already prepared");
  }
  std::string stored =
      Definition{.kind = Kind::prepared, .name = id, .work = work.encode(ledger_)}.encode();
  ledger_.log().reserve(stored.size());
  Shelf& shelf = ledger_.create(std::move(stored));
  ledger_.declare(shelf);
  prepared_[std::move(id)] = {&shelf, {work.sender, std::move(work.sends), std::move(work.acks)}};
}

void Core::resolve(const std::string& id, bool commit, bool consumers_keep) {
  const auto found = prepared_.find(id);
  if (found == prepared_.end()) {
    throw Error(Code::bad_message, "no transaction with this id is prepared");
  }
  auto& [shelf, work] = found->second;
  if (commit) {
    apply(work);
  } else if (consumers_keep) {
    take_back(work);
  } else {
    for (const auto& ack : work.acks) release(ack.ref, true);
  }
  ledger_.drop(*shelf);
  prepared_.erase(found);
}

void Core::take_back(const Work& work) {
  for (const auto& [ref, subscriber, tag] : work.acks) {
    if (Subscriber* holder = directory_.find_subscriber(subscriber)) {
      holder->take_back(tag, ref);
    } else {
      release(ref, true);
    }
  }
}

std::vector<std::string> Core::prepared() const {
  std::vector<std::string> ids;
  for (const auto& [id, transaction] : prepared_) ids.push_back(id);
  return ids;
}

}  // namespace caravan::broker
