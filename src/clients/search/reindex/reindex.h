#pragma once

#include <functional>
#include <string>

#include "clients/search/bulk_writer.h"

namespace caravan::search {

struct ReindexOptions {
  struct End {
    std::string place;     // "http://host:9200/index", or a JSON-lines file.
    ClientOptions client;  // What the URL does not say.
  };

  End from;
  End to;
  std::string query;  // A clause, as JSON.
  std::string alias;  // Moved to the target once the copy is proved.
  std::string state_folder;
  uint64_t readers = 0;  // Slices read at once; 0 is one a shard, up to four.
  double rate = 0;       // Documents a second; 0 is no limit.
  BulkLimits bulk;
  Duration longest_stall = 5min;
  bool dry_run = false;
};

// Kept up to date while the copy runs.
struct ReindexProgress {
  std::string from;  // These two are safe to show.
  std::string to;
  bool target_is_new = false;
  uint64_t total = 0;
  uint64_t resumed = 0;  // Copied by an earlier run, and counted in `copied`.
  uint64_t copied = 0;
  uint64_t rejected = 0;
  uint64_t in_target = 0;  // Counted at the end.
};

// Copies documents with their ids, routing and source bytes, going on from where a run with the
// same ends and query was cut short. `on_rejected` hears of each document that is left out.
// Throws if the copy cannot be finished, or the counts do not agree at the end.
Task<> reindex(ReindexOptions options, ReindexProgress& progress,
               std::function<void(const Error&)> on_rejected);

}  // namespace caravan::search
