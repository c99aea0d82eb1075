#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/task.h"

namespace caravan::store {

// Small durable state: checkpoints, idempotent keys, open groups. Any loop may call it, and it
// must outlive the tasks it returns. Reads see every write whose task has finished.
class KeyValue {
 public:
  struct Change {
    std::string key;
    std::optional<std::string> value;  // None deletes the key.
  };
  using Entry = std::pair<std::string, std::string>;

  virtual ~KeyValue() = default;

  virtual Task<std::optional<std::string>> get(std::string key) = 0;

  // Applies all the changes or none, and finishes once they are synced. Writes from one loop apply
  // in the order they were called, and share syncs. A cancelled write may or may not apply.
  virtual Task<> write(std::vector<Change> changes) = 0;

  // Up to `limit` entries whose keys start with `prefix` and sort after `after`, in byte order.
  // To go on, pass the last key as `after`; only an empty page means the end.
  virtual Task<std::vector<Entry>> scan(std::string prefix, std::string after, size_t limit) = 0;

  Task<> put(std::string key, std::string value) {
    return write({{std::move(key), std::move(value)}});
  }
  Task<> erase(std::string key) { return write({{std::move(key), std::nullopt}}); }
};

}  // namespace caravan::store
