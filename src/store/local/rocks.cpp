#include "store/local/rocks.h"

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/write_batch.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <mutex>

#include "base/error.h"
#include "flow/batcher.h"
#include "io/loop.h"

namespace caravan::store {
namespace {

rocksdb::Options small_options() {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(size_t{8} << 20, 2);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.create_if_missing = true;
  options.write_buffer_size = size_t{8} << 20;
  options.max_open_files = 256;
  options.max_file_opening_threads = 1;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  // The default silently drops all that follows damage in the middle of the log.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  return options;
}

class Rocks final : public KeyValue {
 public:
  Rocks(std::string path, std::function<bool(bool)> claim)
      : path_(std::move(path)), claim_(std::move(claim)) {}

  Task<std::optional<std::string>> get(std::string key) override {
    std::string value;
    rocksdb::Status status = rocksdb::Status::Incomplete();
    if (rocksdb::DB* db = ready_.load()) {
      rocksdb::ReadOptions from_memory;
      from_memory.read_tier = rocksdb::kBlockCacheTier;
      status = db->Get(from_memory, key, &value);
    }
    if (status.IsIncomplete()) {
      co_await offload([&] {
        rocksdb::DB* db = open(false);
        status = db != nullptr ? db->Get({}, key, &value) : rocksdb::Status::NotFound();
      });
    }
    if (status.IsNotFound()) co_return std::nullopt;
    check(status);
    co_return value;
  }

  Task<> write(std::vector<Change> changes) override {
    size_t bytes = 0;
    for (const auto& [key, value] : changes) bytes += key.size() + (value ? value->size() : 0);
    const std::shared_ptr<Batcher<Write>> writer = writer_of_this_loop();
    Write write{std::move(changes)};
    Task<> synced = write.synced.task();
    writer->add(std::move(write), bytes);
    co_await synced;
  }

  Task<std::vector<Entry>> scan(std::string prefix, std::string after, size_t limit) override {
    std::vector<Entry> entries;
    co_await offload([&] {
      rocksdb::DB* db = open(false);
      if (db == nullptr) return;
      const std::unique_ptr<rocksdb::Iterator> at(db->NewIterator({}));
      at->Seek(after.empty() ? prefix : std::max(prefix, after + '\0'));
      for (; at->Valid() && at->key().starts_with(prefix) && entries.size() < limit; at->Next()) {
        entries.emplace_back(at->key().ToString(), at->value().ToString());
      }
      check(at->status());
    });
    co_return entries;
  }

 private:
  struct Write {
    std::vector<Change> changes;
    Promise<> synced;
  };

  // A writer lives only while writes wait for it, so it never outlives its loop.
  std::shared_ptr<Batcher<Write>> writer_of_this_loop() {
    const std::lock_guard lock(writers_mutex_);
    std::weak_ptr<Batcher<Write>>& known = writers_[&Loop::current()];
    auto writer = known.lock();
    if (!writer) {
      known = writer = std::make_shared<Batcher<Write>>(
          BatchLimits{}, [this](std::vector<Write>& writes) { return commit(writes); });
    }
    return writer;
  }

  Task<> commit(std::vector<Write>& writes) {
    try {
      co_await offload([&] {
        rocksdb::WriteBatch batch;
        for (const Write& write : writes) {
          for (const auto& [key, value] : write.changes) {
            check(value ? batch.Put(key, *value) : batch.Delete(key));
          }
        }
        rocksdb::WriteOptions options;
        options.sync = true;
        check(open(true)->Write(options, &batch));
      });
      for (Write& write : writes) write.synced.set();
    } catch (...) {
      for (Write& write : writes) write.synced.fail(std::current_exception());
    }
  }

  // Null if there is nothing to read.
  rocksdb::DB* open(bool writing) {
    const std::lock_guard lock(open_mutex_);
    if (db_) return db_.get();
    if (!claim_(writing) || (!writing && access(path_.c_str(), F_OK) != 0)) return nullptr;
    rocksdb::DB* db = nullptr;
    check(rocksdb::DB::Open(small_options(), path_, &db));
    db_.reset(db);
    ready_ = db;
    return db;
  }

  void check(const rocksdb::Status& status) const {
    if (status.ok()) return;
    throw error(status.IsCorruption() ? Code::corrupt : Code::unavailable,
                "cannot use the state in {}: {}", path_, status.ToString());
  }

  const std::string path_;
  const std::function<bool(bool)> claim_;
  std::mutex open_mutex_;
  std::unique_ptr<rocksdb::DB> db_;
  std::atomic<rocksdb::DB*> ready_ = nullptr;
  std::mutex writers_mutex_;
  std::map<Loop*, std::weak_ptr<Batcher<Write>>> writers_;
};

}  // namespace

std::unique_ptr<KeyValue> open_rocks(std::string path, std::function<bool(bool)> claim) {
  return std::make_unique<Rocks>(std::move(path), std::move(claim));
}

}  // namespace caravan::store
