#pragma once

#include <map>
#include <unordered_map>

#include "cdc/reader.h"
#include "clients/search/bulk_writer.h"
#include "clients/search/index_url.h"
#include "clients/search/scan.h"
#include "flow/window.h"

namespace caravan::cdc {

// Keeps a search index equal to a table. The log only names keys: each is read from the table, and
// its document is replaced or removed. So a change that comes twice does no harm.
class Indexer {
 public:
  struct Counts {
    uint64_t written = 0;
    uint64_t removed = 0;
    uint64_t rejected = 0;
    uint64_t compared = 0;
    uint64_t differences = 0;
  };
  // `kind` is "missing", "different" or "extra".
  using Report = std::function<void(std::string_view kind, std::string_view id)>;

  // `log` must be open.
  Indexer(Log& log, const search::IndexUrl& url, ReaderOptions options);

  // Makes the index if it is missing. Gives a name that changes when it is made anew.
  Task<std::string> create();
  // Starts with a snapshot, unless the reader has a position. `state` holds when cells expire.
  Task<> follow(Reader& reader, store::KeyValue& state);
  Task<> verify(Report report, bool repairs);

  const Counts& counts() const { return counts_; }

 private:
  using Acks = std::vector<Ack>;
  // A search that is begun anew after an outage, so `visit` may see a hit twice.
  Task<> each_hit(Map request, std::function<Task<>(const search::Hit&)> visit);
  Task<> refresh();
  Task<std::string> try_to_create();

  Task<> handle(std::vector<Change> changes, Ack ack);
  Task<> snapshot(int64_t time, Ack ack);
  // Has a row, or all the rows of a partition, read again.
  Task<> touch(std::string key, Ack ack);
  Task<> renew(std::string key);
  Task<cql::Result> read_row(const std::string& key);
  Task<> write(std::string id, Bytes document, std::optional<int64_t> version, Acks acks);
  Task<> sweep_partitions();
  Ack watch_renewals();

  // Cells expire without a word in the log, so their rows are noted, to be read again then.
  void note_expiry(std::vector<store::KeyValue::Change>& notes, const std::string& key,
                   int64_t time) const;
  Task<> keep_notes(std::vector<store::KeyValue::Change> notes);
  Task<> renew_expired();
  // Has `work` start what it will under one ack, and waits for that.
  Task<> acknowledged(std::function<Task<>(const Ack&)> work);

  const BaseTable& table() const { return *log_.table(); }
  // Every write older than this is in what a read finds now.
  int64_t safe_time() const { return epoch_microseconds() - options_.confidence.count() * 1000; }

  Log& log_;
  const ReaderOptions options_;
  const Bytes index_;
  const std::string select_;
  store::KeyValue* state_ = nullptr;
  std::string expiry_prefix_;
  Counts counts_;
  search::Client client_;
  Window reads_{128};
  Window writes_;
  Signal swept_;
  Signal to_sweep_;
  search::BulkWriter writer_;
  std::shared_ptr<Promise<>> drained_ = std::make_shared<Promise<>>();
  Ack under_way_ = watch_renewals();  // Shared by each renewal since the last sweep began.
  // The rows being renewed, each with the acks that wait for its next read.
  std::unordered_map<std::string, Acks> rows_;
  std::map<std::string, Acks> partitions_;
  size_t partition_acks_ = 0;
  Tasks running_;
};

}  // namespace caravan::cdc
