#pragma once

#include <map>

#include "broker/core/ledger.h"
#include "flow/turns.h"

namespace caravan::broker {

// Bounds the time of a restart and the size of the log. It saves checkpoints, which drop the
// extents that hold no waiting message, and empties those that hold only a few.
class Reclaimer {
 public:
  explicit Reclaimer(Ledger& ledger) : ledger_(ledger), log_(ledger.log()) {}

  void start() { running_ = run(); }
  // Saves a last checkpoint, if anything has changed.
  Task<> finish();

 private:
  Task<> run();
  uint64_t churn() const;
  bool is_disk_full();
  Task<> checkpoint();
  std::vector<store::Extent> measure_extents();
  std::vector<store::Extent> sparse_extents() const;
  Task<bool> empty_out(std::vector<store::Extent> extents);

  Ledger& ledger_;
  RecordLog& log_;

  // As of the last checkpoint.
  uint64_t added_ = 0;
  uint64_t freed_ = 0;
  uint64_t checkpoint_bytes_ = 0;
  std::map<store::Extent, uint64_t> live_bytes_;

  Turns turns_;
  Task<> running_;
};

}  // namespace caravan::broker
