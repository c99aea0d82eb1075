#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/text.h"
#include "components/file/file_writes.h"
#include "engine/step.h"

namespace caravan {

class Runtime;

// Queues the writes into one folder, and performs all that accumulated during the last sync.
class FolderWriter final : public Service {
 public:
  explicit FolderWriter(Runtime& runtime) : runtime_(runtime) {}

  // The write that these bytes belong in: the file's last, if they can be appended to it, or a new
  // one with an empty path for the caller to describe. `awaited` says whether the caller will wait.
  FileWrite& write_for(const std::string& path, bool appends, bool awaited);
  // Whether an append to `path` has succeeded, so that another can fail only by an outage.
  bool is_proven(std::string_view path) const { return proven_.contains(path); }
  // Counts queued bytes, and waits while they are too many.
  Task<> account(size_t bytes);

  Task<> stop() override;

  // At load: some endpoint computes its file names, so any of them may meet another's.
  bool has_computed_names = false;

 private:
  Task<> run();
  Task<> wait_for_room();

  Runtime& runtime_;
  std::vector<FileWrite> queued_;
  std::unordered_map<std::string, size_t> last_append_;
  size_t queued_bytes_ = 0;
  std::vector<FileWrite> writing_;
  std::vector<std::string> spare_buffers_;
  std::unordered_set<std::string, TextHash, std::equal_to<>> proven_;
  Signal taken_;
  Task<> runner_;
};

}  // namespace caravan
