#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "io/descriptor.h"
#include "store/block_log.h"
#include "store/key_value.h"

namespace caravan::store {

// The folder given by --data-dir. Constructing this touches nothing. The folder is locked against
// other processes when it is first read, and created when it is first written; either throws
// Code::bad_config if another process has it or its format is unknown. Safe from any thread.
class DataDirectory {
 public:
  explicit DataDirectory(std::string path);
  ~DataDirectory();

  const std::string& path() const { return path_; }
  KeyValue& key_value() { return *key_value_; }
  // For one broker, which this must outlive.
  std::unique_ptr<BlockLog> open_journal();

  // Locks the folder now. False if it does not exist.
  bool lock();
  // Locks the folder now, making it if need be.
  void create();
  bool is_locked() const { return locked_; }
  // Whether anyone has the lock at this moment.
  bool is_in_use() const;

 private:
  void take_lock();

  const std::string path_;
  std::mutex mutex_;
  Descriptor lock_;
  std::atomic<bool> locked_ = false;
  std::unique_ptr<KeyValue> key_value_;
};

}  // namespace caravan::store
