#pragma once

#include <functional>
#include <string>
#include <vector>

#include "caravan/exchange.h"
#include "store/key_value.h"

namespace caravan {

// The open groups of one aggregate, on disk. A group is a run of numbered records: perhaps a
// snapshot of the merged message, then inputs.
class GroupJournal {
 public:
  using Changes = std::vector<store::KeyValue::Change>;

  // Where a group's records are.
  struct Extent {
    uint64_t group = 0;  // Later groups have higher numbers.
    uint64_t first = 0;
    uint64_t end = 0;
  };

  struct Record {
    Bytes key;            // The correlation key.
    uint64_t merged = 0;  // For a snapshot, how many inputs it holds; for an input, 0.
    Exchange message;
  };

  GroupJournal(store::KeyValue& store, const std::string& name)
      : store_(store), prefix_("aggregate/" + name + '\0') {}

  Extent new_extent() { return {++last_group_}; }
  void append(Changes& changes, Extent& extent, const Record& record) const;
  void erase(Changes& changes, Extent& extent) const;
  Task<> write(Changes changes) { return store_.write(std::move(changes)); }

  // Calls `take` for each record, in order, with the extent of that record alone.
  Task<> read(std::function<void(const Extent&, Record)> take);

 private:
  std::string key_of(uint64_t group, uint64_t record) const;

  store::KeyValue& store_;
  std::string prefix_;
  uint64_t last_group_ = 0;
};

}  // namespace caravan
