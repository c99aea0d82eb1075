#include "broker/core/ledger.h"

#include <algorithm>

#include "base/log.h"

namespace caravan::broker {
namespace {

constexpr size_t remembered_producers = 10'000;

}  // namespace

Ledger::Ledger(std::unique_ptr<store::BlockLog> log, const BrokerOptions& options)
    : options_(options), log_(std::move(log)) {}

binary::LittleWriter Ledger::begin_record(Record kind) {
  ++changes_;
  record_.assign(1, kind);
  return binary::LittleWriter(record_);
}

binary::LittleWriter Ledger::begin_message(const Entry& entry, std::span<Shelf* const> shelves) {
  auto out = begin_record(message_record);
  out.put<uint64_t>(entry.sequence);
  out.put<int64_t>(entry.expires);
  out.put<uint8_t>(entry.priority);
  out.put<uint32_t>(sizeof(uint64_t) * std::ranges::count_if(shelves, &Shelf::declared));
  for (const Shelf* shelf : shelves) {
    if (shelf->declared) out.put<uint64_t>(shelf->id);
  }
  return out;
}

Shelf& Ledger::create(std::string definition) {
  Shelf& shelf = shelves_[next_shelf_];
  shelf.id = next_shelf_++;
  shelf.definition = std::move(definition);
  return shelf;
}

void Ledger::declare(Shelf& shelf) {
  if (shelf.definition.empty() || std::exchange(shelf.declared, true)) return;
  begin_record(declare_record).put<uint64_t>(shelf.id);
  log_.add(record_, shelf.definition);
}

void Ledger::drop(Shelf& shelf) {
  while (shelf.index.size() > 0) forget(shelf, *shelf.index.begin());
  if (shelf.declared) {
    begin_record(drop_record).put<uint64_t>(shelf.id);
    log_.add(record_);
  }
  shelves_.erase(uint64_t{shelf.id});
}

// A message that need not survive a restart goes to the log too, rather than crowd out the others.
bool Ledger::should_spool(std::span<Shelf* const> shelves, size_t weight) {
  if (std::ranges::none_of(shelves, [&](Shelf* shelf) { return is_crowded(*shelf); })) return false;
  try {
    log_.reserve(weight);
    return true;
  } catch (const Error&) {
    return false;  // Producers wait once memory is full.
  }
}

void Ledger::add(std::span<Shelf* const> shelves, Message&& message, int64_t expires,
                 bool prepaid) {
  const size_t weight = message.weight();
  const bool durable = message.persistent && std::ranges::any_of(shelves, [](const Shelf* shelf) {
                         return !shelf->definition.empty();
                       });
  if (durable && !prepaid) log_.reserve(weight);
  const bool stored = durable || should_spool(shelves, weight);

  Entry entry{.sequence = next_sequence_++, .size = static_cast<uint32_t>(message.body.size())};
  entry.expires = std::clamp<int64_t>(expires, 0, Entry::latest_time);
  entry.priority = message.priority;
  entry.gated = stored || prepaid;
  if (durable) {
    for (Shelf* shelf : shelves) declare(*shelf);
  }
  if (stored) {
    auto out = begin_message(entry, durable ? shelves : shelves.first(0));
    const size_t start = out.position();
    write_head(out, message);
    entry.size += out.position() - start;
    entry.page = log_.add(record_, message.body);
  }
  if (durable && !message.producer.empty()) {
    begin_record(producer_record).put<int64_t>(message.producer_sequence);
    log_.add(record_, message.producer);
    note_producer(message.producer, message.producer_sequence);
  }
  if (entry.gated) {
    if (gates_.empty() || gates_.back().first != log_.mark()) gates_.emplace_back(log_.mark(), 0);
    gates_.back().second = entry.sequence;
    log_.hurry();
  }

  uint32_t slot = 0;
  for (Shelf* shelf : shelves) {
    entry.durable = durable && shelf->declared;
    entry.slot = 0;
    if (!stored || (shelf->in_demand && !is_crowded(*shelf))) {
      // NOLINTNEXTLINE(bugprone-use-after-move): the slot is made once.
      if (slot == 0) slot = cache_.add(std::make_shared<Message>(std::move(message)), stored);
      cache(*shelf, entry, slot);
    }
    push(*shelf, entry);
  }
}

void Ledger::push(Shelf& shelf, const Entry& entry) {
  shelf.index.push(entry);
  shelf.bytes += entry.size;
  if (entry.expires != 0) shelf.first_expiry = std::min<int64_t>(shelf.first_expiry, entry.expires);
  ++entries_;
  if (entry.page != 0) bytes_stored_ += entry.size;
}

std::pair<Shelf*, Entry*> Ledger::find(Ref ref) {
  const auto found = shelves_.find(ref.shelf);
  if (found == shelves_.end()) return {};
  return {&found->second, found->second.index.find(ref.sequence)};
}

void Ledger::remove(Shelf& shelf, Entry& entry) {
  if (entry.durable) {
    auto out = begin_record(remove_record);
    out.put<uint64_t>(shelf.id);
    out.put<uint64_t>(entry.sequence);
    log_.add(record_);
  }
  forget(shelf, entry);
}

void Ledger::forget(Shelf& shelf, Entry& entry) {
  uncache(shelf, entry);
  shelf.bytes -= entry.size;
  if (entry.state == Entry::damaged) --shelf.damaged;
  --entries_;
  if (entry.page != 0) {
    bytes_stored_ -= entry.size;
    bytes_freed_ += entry.size;
  }
  shelf.index.remove(entry);
  room_.wake_all();
}

void Ledger::count_delivery(Shelf& shelf, Entry& entry) {
  if (entry.deliveries < Entry::most_deliveries) ++entry.deliveries;
  if (!entry.durable) return;
  auto out = begin_record(delivery_record);
  out.put<uint64_t>(shelf.id);
  out.put<uint64_t>(entry.sequence);
  out.put<uint16_t>(entry.deliveries);
  log_.add(record_);
}

void Ledger::note_producer(std::string name, int64_t sequence) {
  Producer& producer = producers_.try_emplace(std::move(name), sequence).first->second;
  producer = {std::max(producer.sequence, sequence), ++producers_seen_};
  if (producers_.size() < 2 * remembered_producers) return;
  std::vector<uint64_t> seen;
  for (const auto& [key, other] : producers_) seen.push_back(other.seen);
  const auto oldest_kept = seen.end() - remembered_producers;
  std::ranges::nth_element(seen, oldest_kept);
  std::erase_if(producers_, [&](const auto& other) { return other.second.seen < *oldest_kept; });
}

std::optional<int64_t> Ledger::last_stored(const std::string& producer) const {
  const auto found = producers_.find(producer);
  if (found == producers_.end()) return std::nullopt;
  return found->second.sequence;
}

void Ledger::note_progress() {
  for (; !gates_.empty() && log_.is_synced(gates_.front().first); gates_.pop_front()) {
    visible_ = gates_.front().second;
  }
  room_.wake_all();
  if (!log_.failure() || gates_.empty()) return;
  gates_.clear();
  for (auto& [id, shelf] : shelves_) {
    Index& index = shelf.index;
    for (auto at = index.seek(visible_); (at = std::max(at, index.first())) < index.last(); ++at) {
      Entry& entry = index.at(at);
      if (entry.state != Entry::gone && !is_visible(entry)) forget(shelf, entry);
    }
  }
}

bool Ledger::has_room() const {
  return log_.bytes_unsynced() < options_.memory_bytes / 4 &&
         cache_.unstored_bytes() < options_.memory_bytes &&
         entries_ * sizeof(Entry) < options_.index_bytes && bytes_stored_ < options_.disk_bytes;
}

bool Ledger::is_crowded(const Shelf& shelf) const {
  return shelf.cached_bytes > options_.memory_bytes / 4 ||
         cache_.bytes() > options_.memory_bytes / 4 * 3;
}

void Ledger::cache(Shelf& shelf, Entry& entry, uint32_t slot) {
  entry.slot = slot;
  cache_.hold(slot);
  shelf.cached_bytes += cache_.weight(slot);
}

void Ledger::uncache(Shelf& shelf, Entry& entry) {
  if (entry.slot == 0) return;
  shelf.cached_bytes -= cache_.weight(entry.slot);
  cache_.release(std::exchange(entry.slot, 0));
}

void Ledger::unload(Shelf& shelf, Entry& entry) {
  if (entry.page != 0) uncache(shelf, entry);
}

Task<Ledger::Contents> Ledger::read(std::span<const Ref> refs) {
  const auto is_unsynced = [&](Ref ref) {
    const Entry* entry = find(ref).second;
    return entry != nullptr && !is_visible(*entry);
  };
  if (std::ranges::any_of(refs, is_unsynced)) co_await log_.sync(log_.mark());

  Contents contents(refs.size());
  std::vector<Page> pages;
  for (const Ref ref : refs) {
    const Entry* entry = find(ref).second;
    if (entry == nullptr || entry->page == 0) continue;
    contents[ref.sequence];
    pages.push_back(entry->page);
  }
  std::ranges::sort(pages);
  pages.erase(std::ranges::unique(pages).begin(), pages.end());

  for (const Bytes& page : co_await log_.read(std::move(pages))) {
    for_each_record(page, [&](std::string_view record) {
      binary::LittleReader in(record);
      if (in.get<char>() != message_record) return;
      const auto wanted = contents.find(in.get<uint64_t>());
      if (wanted == contents.end()) return;
      in.bytes(sizeof(int64_t) + sizeof(uint8_t));
      in.sized<uint32_t>();
      wanted->second = page.slice(in.rest());
    });
  }
  co_return contents;
}

Task<> Ledger::load(std::vector<Ref> refs) {
  Contents contents = co_await read(refs);
  for (const Ref ref : refs) {
    const auto [shelf, entry] = find(ref);
    if (entry == nullptr || entry->slot != 0 || entry->state == Entry::damaged) continue;
    try {
      auto message = std::make_shared<Message>(read_message(contents[ref.sequence]));
      cache(*shelf, *entry, cache_.add(std::move(message), true));
    } catch (const Error&) {
      log::error("broker", "stored message {} is damaged, and is set aside", ref.sequence);
      entry->state = Entry::damaged;
      ++shelf->damaged;
    }
  }
}

Task<bool> Ledger::relocate(std::vector<Ref> refs) {
  const Contents contents = co_await read(refs);
  std::unordered_map<uint64_t, Page> moved;
  for (const Ref ref : refs) {
    if (find(ref).second == nullptr || moved.contains(ref.sequence)) continue;
    const Bytes& content = contents.at(ref.sequence);
    if (content.empty()) continue;
    log_.reserve(content.size());
    // It names no shelf, so a replay ignores it: only a checkpoint publishes the move.
    begin_message({.sequence = ref.sequence}, {});
    moved[ref.sequence] = log_.add(record_, content);
  }
  co_await log_.sync(log_.mark());
  for (const Ref ref : refs) {
    Entry* entry = find(ref).second;
    if (entry != nullptr && moved.contains(ref.sequence)) entry->page = moved[ref.sequence];
  }
  co_return !moved.empty();
}

}  // namespace caravan::broker
