#include "broker/core/backlog.h"

#include <algorithm>

#include "base/log.h"
#include "broker/core/core.h"
#include "broker/core/subscriber.h"

namespace caravan::broker {
namespace {

using Mode = ConsumerOptions::Mode;

constexpr size_t most_expiring = 16384;

}  // namespace

Backlog::Backlog(Core& core, Shelf& shelf, Definition definition)
    : core_(core),
      ledger_(core.ledger()),
      shelf_(shelf),
      index_(shelf.index),
      definition_(std::move(definition)),
      topics_(is_queue() ? std::vector<Destination>() : definition_.destination.parts()),
      selector_(definition_.selector, definition_.selector_converts_text),
      lanes_(core.options().prioritized ? Cursors().size() : 1) {}

bool Backlog::listens_to(const Message& message, uint64_t sender) const {
  if (is_queue()) return !message.destination.is_temporary();
  if (definition_.no_local && !readers_.empty() && readers_[0].subscriber->session() == sender) {
    return false;
  }
  const auto covers = [&](const Destination& topic) { return topic.covers(message.destination); };
  return std::ranges::any_of(topics_, covers) && selector_.matches(message);
}

void Backlog::attach(Subscriber& subscriber) {
  const ConsumerOptions& options = subscriber.options();
  const auto place = std::ranges::find_if(readers_, [&](const Reader& reader) {
    return reader.subscriber->options().priority < options.priority;
  });
  readers_.insert(place, {&subscriber});
  ++roster_;
  if (exclusive_ == nullptr && options.exclusive) exclusive_ = &subscriber;
  shelf_.in_demand = true;
  wake();
}

void Backlog::detach(Subscriber& subscriber) {
  std::erase_if(readers_, [&](const Reader& reader) { return reader.subscriber == &subscriber; });
  ++roster_;
  if (exclusive_ == &subscriber) {
    const auto heir = std::ranges::find_if(
        readers_, [](const Reader& reader) { return reader.subscriber->options().exclusive; });
    exclusive_ = heir != readers_.end() ? heir->subscriber : nullptr;
  }
  const auto is_theirs = [&](const auto& group) { return group.second.owner == &subscriber; };
  if (std::erase_if(groups_, is_theirs) > 0) rewind();
  shelf_.in_demand = !readers_.empty();
  for (Entry& entry : index_) {
    if (shelf_.in_demand || shelf_.cached_bytes == 0) break;
    ledger_.unload(shelf_, entry);
  }
  wake();
}

bool Backlog::has_nothing_for(const Subscriber& subscriber) const {
  return !woken_ && std::ranges::find(readers_, &subscriber, &Reader::subscriber)->at_end;
}

void Backlog::wake() {
  if (!std::exchange(woken_, true)) core_.dispatcher().add(id());
}

void Backlog::note_added() {
  ++counts_.enqueued;
  if (!readers_.empty()) wake();
}

size_t Backlog::lane_of(const Entry& entry) const {
  return std::min<size_t>(entry.priority, lanes_ - 1);
}

void Backlog::dispatch(size_t& budget) {
  woken_ = false;
  now_ = epoch_milliseconds();
  if (index_.is_sparse()) compact();
  for (size_t first = 0, last = 0; first < readers_.size(); first = last) {
    const int priority = readers_[first].subscriber->options().priority;
    while (last < readers_.size() && readers_[last].subscriber->options().priority == priority)
      ++last;
    if (!dispatch_among(first, last, budget)) return wake();
  }
}

// Takes turns until none of these readers gets anything. False if it was cut short.
bool Backlog::dispatch_among(size_t first, size_t last, size_t& budget) {
  const uint64_t roster = roster_;
  for (size_t refusals = 0; refusals < last - first;) {
    if (budget == 0 || roster != roster_) return false;
    if (offer(readers_[first + turn_++ % (last - first)])) {
      refusals = 0;
      --budget;
    } else {
      ++refusals;
    }
  }
  return true;
}

bool Backlog::offer(Reader& reader) {
  Subscriber& subscriber = *reader.subscriber;
  reader.at_end = false;
  if (!subscriber.wants_more()) return false;
  const bool is_shut_out = exclusive_ != nullptr && exclusive_ != &subscriber &&
                           subscriber.options().mode == Mode::consume;
  for (size_t lane = is_shut_out ? 0 : lanes_; lane-- > 0;) {
    const Offer outcome = offer_from(reader, lane);
    if (outcome != Offer::nothing) return outcome == Offer::delivered;
  }
  reader.at_end = true;
  subscriber.note_end();
  return false;
}

Backlog::Offer Backlog::offer_from(Reader& reader, size_t lane) {
  Subscriber& subscriber = *reader.subscriber;
  const bool browses = subscriber.options().mode == Mode::browse;
  Index::Position& first_ready = first_ready_[lane];
  first_ready = std::max(first_ready, index_.first());
  Index::Position& at = reader.next[lane];

  for (at = std::max(at, browses ? index_.first() : first_ready); at < index_.last(); ++at) {
    Entry& entry = index_.at(at);
    if (entry.sequence >= subscriber.horizon()) break;
    const bool is_ready = entry.state == Entry::ready && lane_of(entry) == lane;
    if (!is_ready && at == first_ready) ++first_ready;
    if (!is_ready && !(browses && entry.state == Entry::taken && lane_of(entry) == lane)) continue;

    if (!ledger_.is_visible(entry)) {
      core_.dispatcher().add_after_sync(id());
      return Offer::blocked;
    }
    if (entry.has_expired(now_)) {
      if (is_ready && !start_expiring(entry)) return Offer::blocked;
      continue;
    }
    if (entry.slot == 0) {
      if (!loading_.pending()) loading_ = load(at, lane);
      return Offer::blocked;
    }
    if (claims(subscriber, entry)) {
      ++at;
      deliver(subscriber, entry);
      return Offer::delivered;
    }
    if (ledger_.is_crowded(shelf_)) ledger_.unload(shelf_, entry);
  }
  return Offer::nothing;
}

bool Backlog::claims(const Subscriber& subscriber, const Entry& entry) {
  const Message& message = *ledger_.message(entry);
  if (is_queue() && !subscriber.selector().matches(message, entry.deliveries)) return false;
  if (message.group.empty() || !is_queue() || subscriber.options().mode != Mode::consume)
    return true;

  const auto group = groups_.try_emplace(message.group, &subscriber).first;
  if (group->second.owner != &subscriber && exclusive_ != &subscriber) return false;
  group->second = {&subscriber, entry.sequence};
  if (message.group_sequence < 0) groups_.erase(group);
  return true;
}

void Backlog::deliver(Subscriber& subscriber, Entry& entry) {
  Delivery delivery{0, entry.sequence, static_cast<int>(entry.deliveries), ledger_.message(entry)};
  if (is_queue() && !delivery.message->destination.is_queue()) {
    // It came through a virtual topic, whose queues share one stored message.
    const auto own = std::make_shared<Message>(*delivery.message);
    own->original_destination = std::exchange(own->destination, definition_.destination);
    delivery.message = own;
  }
  const bool takes = subscriber.options().mode != Mode::browse;
  if (takes) entry.state = Entry::taken;
  if (takes || ledger_.is_crowded(shelf_)) ledger_.unload(shelf_, entry);
  if (groups_.size() > most_groups_) forget_idle_groups();
  subscriber.receive(id(), std::move(delivery));
}

Task<> Backlog::load(Index::Position from, size_t lane) {
  const bool is_crowded = ledger_.is_crowded(shelf_);
  const size_t most_bytes = core_.options().memory_bytes / (is_crowded ? 512 : 64);
  constexpr size_t most_pages = 64;
  constexpr size_t farthest = 4096;

  std::vector<Ref> refs;
  size_t bytes = 0;
  size_t pages = 0;
  Page page = 0;
  for (auto at = from; at < std::min(index_.last(), from + farthest); ++at) {
    const Entry& entry = index_.at(at);
    if (!ledger_.is_visible(entry)) break;
    const bool is_wanted = entry.state == Entry::ready || index_.at(from).state == entry.state;
    if (!is_wanted || entry.slot != 0 || lane_of(entry) != lane) continue;
    refs.push_back({id(), entry.sequence});
    bytes += entry.size + sizeof(Message);
    pages += std::exchange(page, entry.page) != entry.page ? 1 : 0;
    if (bytes >= most_bytes || pages >= most_pages) break;
  }

  bool failed = false;
  try {
    co_await ledger_.load(std::move(refs));
  } catch (const Error& cause) {
    log::warn("broker", "cannot read stored messages: {}", cause.message());
    failed = true;
  }
  if (failed) co_await sleep(1s);
  wake();
}

void Backlog::remove(Entry& entry) {
  ledger_.remove(shelf_, entry);
  if (index_.is_sparse()) wake();
}

void Backlog::acknowledge(Entry& entry) {
  ++counts_.acknowledged;
  remove(entry);
}

void Backlog::release(Entry& entry, bool seen) {
  if (entry.state != Entry::taken) return;
  entry.state = Entry::ready;
  if (seen) ledger_.count_delivery(shelf_, entry);
  const Index::Position position = index_.seek(entry.sequence);
  const size_t lane = lane_of(entry);
  first_ready_[lane] = std::min(first_ready_[lane], position);
  for (Reader& reader : readers_) {
    if (reader.subscriber->options().mode == Mode::browse) continue;
    reader.next[lane] = std::min(reader.next[lane], position);
  }
  wake();
}

void Backlog::discard(Entry& entry, bool expired) {
  ++(expired ? counts_.expired : counts_.rejected);
  remove(entry);
}

bool Backlog::start_expiring(Entry& entry) {
  if (core_.chores().waiting() >= most_expiring) {
    core_.chores().when_idle(id());
    return false;
  }
  entry.state = Entry::taken;
  core_.chores().expire({id(), entry.sequence});
  return true;
}

void Backlog::expire(int64_t now) {
  if (shelf_.first_expiry >= now) return;
  int64_t first = INT64_MAX;
  for (Entry& entry : index_) {
    if (entry.expires == 0 || entry.state > Entry::taken) continue;
    if (entry.has_expired(now) && entry.state == Entry::ready) {
      if (!start_expiring(entry)) return;
    } else {
      first = std::min<int64_t>(first, entry.expires);
    }
  }
  shelf_.first_expiry = first;
}

uint64_t Backlog::purge() {
  uint64_t count = 0;
  for (auto at = index_.first(); (at = std::max(at, index_.first())) < index_.last(); ++at) {
    Entry& entry = index_.at(at);
    if (entry.state != Entry::ready && entry.state != Entry::damaged) continue;
    acknowledge(entry);
    ++count;
  }
  return count;
}

QueueStatus Backlog::status() {
  QueueStatus status = counts_;
  status.destination = definition_.destination;
  if (!definition_.name.empty())
    status.subscription = definition_.client_id + ':' + definition_.name;
  status.messages = index_.size();
  status.bytes = shelf_.bytes;
  status.consumers = readers_.size();
  status.damaged = shelf_.damaged;
  return status;
}

// Readers may have passed messages of a group that is free now.
void Backlog::rewind() {
  for (Reader& reader : readers_) {
    if (reader.subscriber->options().mode == Mode::consume) reader.next = {};
  }
}

void Backlog::forget_idle_groups() {
  std::erase_if(groups_, [&](const auto& group) {
    return index_.find(group.second.last_sequence) == nullptr;
  });
  most_groups_ = std::max(most_groups_, 2 * groups_.size());
  rewind();
}

void Backlog::compact() {
  std::vector<Index::Position*> cursors;
  for (size_t lane = 0; lane < lanes_; ++lane) {
    cursors.push_back(&first_ready_[lane]);
    for (Reader& reader : readers_) cursors.push_back(&reader.next[lane]);
  }
  index_.compact(cursors);
}

}  // namespace caravan::broker
