#pragma once

#include <optional>

#include "store/local/folder.h"
#include "store/local/frame.h"

namespace caravan::store {

struct Checkpoint {
  uint64_t salt = 0;
  Link resume;  // The first block that `state` does not cover.
  Bytes state;
};

// Two files that are overwritten in turn. A torn write leaves the other one whole, and a full disk
// cannot stop the checkpoint that would free it. Calls block.
class CheckpointFiles {
 public:
  explicit CheckpointFiles(Folder& folder) : folder_(folder) {}

  // The newest one that is whole.
  std::optional<Checkpoint> load();
  void create(const Checkpoint& first);
  void save(const Checkpoint& checkpoint);

 private:
  Folder& folder_;
  uint64_t generation_ = 0;
};

}  // namespace caravan::store
