#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "base/task.h"
#include "caravan/bytes.h"

namespace caravan::store {

// Names a block. Ids rise with each block, are not consecutive, and are never 0.
using BlockId = uint64_t;

// Space is given back an extent at a time: a segment file, or a Cassandra partition.
using Extent = uint64_t;
constexpr Extent extent_of(BlockId block) { return block >> 20; }
constexpr BlockId first_block_of(Extent extent) { return extent << 20; }

// What the broker stores: a sequence of blocks, and a checkpoint that sums up a prefix of them.
// It belongs to one loop. Once a commit has failed, every later one fails.
class BlockLog {
 public:
  struct Limits {
    size_t block_bytes;
    uint64_t extent_bytes;
    size_t commits_in_flight;  // How many it pays to overlap.
  };
  using Restore = std::function<void(std::string_view checkpoint)>;
  using Replay = std::function<void(BlockId, const Bytes& block)>;

  virtual ~BlockLog() = default;
  virtual Limits limits() const = 0;

  // Call first, once. Gives the last checkpoint, if there is one, and then the blocks after it: all
  // that were committed, and perhaps the next few, which count as committed from now on.
  virtual Task<> recover(Restore restore, Replay replay) = 0;

  // Throws unless `bytes` more will fit, with room to spare for the records that free space.
  virtual void reserve(size_t bytes) = 0;
  // The id that the next appended block gets.
  virtual BlockId next_block() const = 0;
  // `block` is not empty. Any failure shows in the next commit.
  virtual void append(Bytes block) = 0;
  // Finishes once every block appended before the call is durable.
  virtual Task<> commit() = 0;

  // Reads committed blocks. One that is damaged is logged with its place, and comes back empty.
  virtual Task<std::vector<Bytes>> read(std::vector<BlockId> blocks) = 0;

  // Commits the blocks appended before the call and saves `state`, which sums them up. Then drops
  // their extents, except `live` (sorted); reads that have already begun still succeed. One
  // checkpoint runs at a time, and after one fails the log goes on.
  virtual Task<> checkpoint(Bytes state, std::vector<Extent> live) = 0;
};

}  // namespace caravan::store
