// List and Map: copy-on-write containers of values.

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>

#include "base/text.h"
#include "caravan/value.h"

namespace caravan {
namespace {

// For keys of one length. Most differ in their last byte, which spares a call to memcmp.
bool same_key(std::string_view left, std::string_view right, bool ignore_case) {
  if (left.data() == right.data() || left.empty()) return true;
  if (to_lower(left.back()) != to_lower(right.back())) return false;
  return left == right || (ignore_case && equals_ignoring_case(left, right));
}

struct ListNode final : detail::Shared {
  std::vector<Value> items;
};

struct MapNode final : detail::Shared {
  // A scan beats hashing up to about this many entries.
  static constexpr size_t index_from = 24;

  static size_t hash(std::string_view key, bool ignore_case) {
    return ignore_case ? TextHash{}(to_lower(key)) : TextHash{}(key);
  }

  const Map::Entry* find(std::string_view key, bool ignore_case) const {
    const auto matches = [&](const Map::Entry& entry) {
      return entry.key.size() == key.size() && same_key(entry.key, key, ignore_case);
    };
    if (slots.empty()) {
      for (const Map::Entry& entry : entries) {
        if (matches(entry)) return &entry;
      }
      return nullptr;
    }
    for (size_t slot = hash(key, ignore_case);; ++slot) {
      const uint32_t number = slots[slot & (slots.size() - 1)];
      if (number == 0) return nullptr;
      if (matches(entries[number - 1])) return &entries[number - 1];
    }
  }

  void index(size_t position, bool ignore_case) {
    size_t slot = hash(entries[position].key, ignore_case);
    while (slots[slot & (slots.size() - 1)] != 0) ++slot;
    slots[slot & (slots.size() - 1)] = static_cast<uint32_t>(position + 1);
  }

  void reindex(bool ignore_case) {
    slots.assign(entries.size() < index_from ? 0 : std::bit_ceil(entries.size() * 3), 0);
    for (size_t i = 0; !slots.empty() && i < entries.size(); ++i) index(i, ignore_case);
  }

  void append(const Bytes& key, Value value, bool ignore_case) {
    entries.push_back({key, std::move(value)});
    if (entries.size() < index_from) return;
    if (entries.size() * 2 > slots.size()) {
      reindex(ignore_case);
    } else {
      index(entries.size() - 1, ignore_case);
    }
  }

  boost::container::small_vector<Map::Entry, 4> entries;  // A small map is one allocation.
  std::vector<uint32_t> slots;  // Open addressing; each holds an entry's position + 1, or 0.
};

ListNode& own_list(detail::Hold& hold) {
  const auto* node = static_cast<ListNode*>(hold.get());
  if (node == nullptr || !node->unique()) {
    hold = detail::Hold(node == nullptr ? new ListNode : new ListNode(*node));
  }
  return *static_cast<ListNode*>(hold.get());
}

// A map is copied because it is about to change, so the copy has room to grow.
MapNode& own_map(detail::Hold& hold) {
  auto* node = static_cast<MapNode*>(hold.get());
  if (node != nullptr && node->unique()) return *node;
  auto* copy = new MapNode;
  detail::Hold held(copy);
  if (node != nullptr) {
    copy->entries.reserve(node->entries.size() + 2);
    for (const Map::Entry& entry : node->entries) copy->entries.push_back(entry);
    if (!node->slots.empty()) copy->slots = node->slots;
  }
  hold = std::move(held);
  return *copy;
}

}  // namespace

List::List(std::vector<Value> items) { edit() = std::move(items); }

std::span<const Value> List::items() const {
  if (node_.get() == nullptr) return {};
  return static_cast<const ListNode*>(node_.get())->items;
}

std::vector<Value>& List::edit() { return own_list(node_).items; }

Map::Map(std::initializer_list<std::pair<std::string_view, Value>> entries) {
  for (const auto& [key, value] : entries) set(key, value);
}

std::span<const Map::Entry> Map::entries() const {
  if (node_.get() == nullptr) return {};
  const auto& entries = static_cast<const MapNode*>(node_.get())->entries;
  return {entries.data(), entries.size()};
}

const Value* Map::find(std::string_view key) const {
  if (node_.get() == nullptr) return nullptr;
  const Entry* entry = static_cast<const MapNode*>(node_.get())->find(key, ignores_case_);
  return entry != nullptr ? &entry->value : nullptr;
}

const Value& Map::operator[](std::string_view key) const {
  static const Value null{};
  const Value* value = find(key);
  return value != nullptr ? *value : null;
}

void Map::set(const Bytes& key, Value value) {
  MapNode& node = own_map(node_);
  if (const Entry* entry = node.find(key, ignores_case_)) {
    node.entries[entry - node.entries.data()].value = std::move(value);
  } else {
    node.append(key, std::move(value), ignores_case_);
  }
}

void Map::set_all(const Map& other) {
  for (const Entry& entry : Map(other)) set(entry.key, entry.value);
}

bool Map::erase(std::string_view key) {
  if (find(key) == nullptr) return false;
  MapNode& node = own_map(node_);
  node.entries.erase(node.entries.begin() + (node.find(key, ignores_case_) - node.entries.data()));
  node.reindex(ignores_case_);
  return true;
}

void Map::reserve(size_t count) { own_map(node_).entries.reserve(count); }

Map Map::compact() const {
  Map copy = *this;
  if (empty()) return copy;
  for (Entry& entry : own_map(copy.node_).entries)
    entry = {entry.key.compact(), entry.value.compact()};
  return copy;
}

size_t Map::weight() const {
  size_t total = 0;
  for (const Entry& entry : *this) total += sizeof(Entry) + entry.key.size() + entry.value.weight();
  return total;
}

}  // namespace caravan
