// The ledger's checkpoint, and the replay of the records after it.

#include <algorithm>

#include "broker/core/ledger.h"

namespace caravan::broker {
namespace {

// Seven bits a byte, so that the entry of a typical message takes six bytes.
void put_small(binary::LittleWriter& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out.put<uint8_t>(number | 0x80);
  out.put<uint8_t>(number);
}

uint64_t get_small(binary::LittleReader& in) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = in.get<uint8_t>();
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return number;
}

void put_change(binary::LittleWriter& out, uint64_t from, uint64_t to) {
  put_small(out, to >= from ? (to - from) * 2 : (from - to) * 2 - 1);
}

uint64_t get_change(binary::LittleReader& in, uint64_t from) {
  const uint64_t change = get_small(in);
  return change % 2 == 0 ? from + change / 2 : from - change / 2 - 1;
}

// Numbers are handed out in order, so the next must lie beyond every one that is stored.
void count_past(uint64_t& next, uint64_t used) {
  if (used > INT64_MAX) throw Error(Code::corrupt, "the journal has an impossible number");
  next = std::max(next, used + 1);
}

void describe_entries(binary::LittleWriter& out, Index& index) {
  Entry last;
  for (const Entry& entry : index) {
    if (!entry.durable || entry.state == Entry::gone) continue;
    put_small(out, entry.sequence - last.sequence);
    put_change(out, last.page, entry.page);
    put_change(out, last.expires, entry.expires);
    put_change(out, last.size, entry.size);
    put_small(out, entry.deliveries << 4 | entry.priority);
    last = entry;
  }
  put_small(out, 0);
}

}  // namespace

Task<> Ledger::recover() {
  return log_.recover([this](binary::LittleReader& in) { restore(in); },
                      [this](Page page, std::string_view record) { replay(page, record); });
}

void Ledger::describe(binary::LittleWriter& out) {
  out.put<uint64_t>(next_sequence_);
  out.put<uint64_t>(next_shelf_);

  std::map<uint64_t, const std::string*> oldest_first;
  for (const auto& [name, producer] : producers_) oldest_first[producer.seen] = &name;
  out.put<uint32_t>(oldest_first.size());
  for (const auto& [seen, name] : oldest_first) {
    out.sized<uint32_t>(*name);
    out.put<int64_t>(producers_[*name].sequence);
  }

  for (auto& [id, shelf] : shelves_) {
    if (!shelf.declared) continue;
    out.put<uint64_t>(id);
    out.sized<uint32_t>(shelf.definition);
    describe_entries(out, shelf.index);
  }
  out.put<uint64_t>(0);
}

void Ledger::restore(binary::LittleReader& in) {
  count_past(next_sequence_, in.get<uint64_t>() - 1);
  count_past(next_shelf_, in.get<uint64_t>() - 1);
  for (auto count = in.get<uint32_t>(); count > 0; --count) {
    std::string name(in.sized<uint32_t>());
    note_producer(std::move(name), in.get<int64_t>());
  }
  while (const auto id = in.get<uint64_t>()) {
    Shelf& shelf = recover_shelf(id, in.sized<uint32_t>());
    Entry entry;
    while (const uint64_t step = get_small(in)) {
      entry.sequence += step;
      entry.page = get_change(in, entry.page);
      entry.expires = get_change(in, entry.expires);
      entry.size = get_change(in, entry.size);
      const uint64_t counts = get_small(in);
      entry.deliveries = counts >> 4;
      entry.priority = counts & 15;
      recover_entry(shelf, entry);
    }
  }
}

void Ledger::replay(Page page, std::string_view record) {
  binary::LittleReader in(record);
  const char kind = in.get<char>();
  if (kind == message_record) return replay_message(page, in);
  const auto subject = in.get<uint64_t>();
  if (kind == declare_record) {
    recover_shelf(subject, in.rest());
  } else if (kind == producer_record) {
    note_producer(std::string(in.rest()), static_cast<int64_t>(subject));
  } else if (kind == drop_record) {
    Shelf& shelf = recover_shelf(subject, {});
    shelf.declared = false;
    drop(shelf);
  } else if (kind == remove_record || kind == delivery_record) {
    const auto [shelf, entry] = find({subject, in.get<uint64_t>()});
    if (entry == nullptr) throw Error(Code::corrupt, "the journal changes an unknown message");
    if (kind == remove_record) return forget(*shelf, *entry);
    entry->deliveries = in.get<uint16_t>();
  } else {
    throw Error(Code::corrupt, "the journal has a record of an unknown kind");
  }
}

void Ledger::replay_message(Page page, binary::LittleReader& in) {
  Entry entry{.sequence = in.get<uint64_t>(), .page = page};
  entry.expires = in.get<int64_t>();
  entry.priority = in.get<uint8_t>();
  binary::LittleReader ids(in.sized<uint32_t>());
  entry.size = in.rest().size();
  while (!ids.done()) {
    const auto found = shelves_.find(ids.get<uint64_t>());
    if (found == shelves_.end()) throw Error(Code::corrupt, "the journal adds to an unknown queue");
    recover_entry(found->second, entry);
  }
  count_past(next_sequence_, entry.sequence);
}

Shelf& Ledger::recover_shelf(uint64_t id, std::string_view definition) {
  Shelf& shelf = shelves_[id];
  shelf.id = id;
  shelf.definition = definition;
  shelf.declared = true;
  count_past(next_shelf_, id);
  return shelf;
}

void Ledger::recover_entry(Shelf& shelf, Entry entry) {
  Index& index = shelf.index;
  if (entry.page == 0 || (index.size() > 0 && (index.end() - 1)->sequence >= entry.sequence)) {
    throw Error(Code::corrupt, "the journal has messages out of order");
  }
  count_past(next_sequence_, entry.sequence);
  entry.durable = true;
  push(shelf, entry);
}

}  // namespace caravan::broker
