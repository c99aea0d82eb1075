#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <random>

#include "store/local/folder.h"

namespace caravan::store {

// One folder in memory, on a disk that can lose power, fill up, or fail a sync.
class FakeDisk {
 public:
  std::unique_ptr<Folder> folder();

  // The power goes after this many more writes, syncs and changes of names.
  void cut_power_after(int steps);
  bool has_power();
  // Each sector that was not synced may or may not be there, and so may the last changes of names.
  void restore_power(uint64_t seed);

  void set_capacity(uint64_t bytes);
  // As on Linux, the data stays readable, and a later sync does not write it.
  void fail_next_sync();
  void flip_byte_in(std::string_view content);
  uint64_t used_bytes();

 private:
  struct Inode {
    std::string cached;
    std::string durable;
    std::vector<std::pair<size_t, size_t>> dirty;
  };
  using Names = std::map<std::string, std::shared_ptr<Inode>>;
  class FakeFile;
  class FakeFolder;

  std::unique_lock<std::recursive_mutex> step();

  std::recursive_mutex mutex_;
  std::vector<Names> names_{1};  // From the synced ones to the current ones.
  int64_t steps_left_ = INT64_MAX;
  uint64_t capacity_ = UINT64_MAX;
  bool fails_sync_ = false;
};

}  // namespace caravan::store
