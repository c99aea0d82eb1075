#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "store/block_log.h"
#include "store/local/folder.h"

// A block as it lies in a segment file. Its id is its place: the extent is the segment's number,
// and the rest counts sectors.
namespace caravan::store {

// Where the journal goes on, and what the block there must say to belong to it.
struct Link {
  BlockId block = first_block_of(1);
  uint64_t number = 0;    // Counts all blocks.
  uint64_t previous = 0;  // The checksum of the block before.

  friend bool operator==(const Link&, const Link&) = default;
};

struct Frame {
  // Frames start on a sector of their own, so a torn write cannot harm an earlier one.
  static constexpr size_t sector = 512;
  static constexpr size_t header_bytes = 44;
  static constexpr size_t max_data = (size_t{64} << 10) - header_bytes;

  static uint64_t offset_of(BlockId block) {
    return (block - first_block_of(extent_of(block))) * sector;
  }
  // Nothing if no intact frame with this id lies there. The `salt` is the journal's secret, so that
  // a message body left in a recycled segment cannot pass for a frame.
  static std::optional<Frame> read(File& segment, BlockId block, uint64_t salt);
  // Whether the sector at `bytes` claims to start this frame.
  static bool may_start(const char* bytes, BlockId block);

  void seal(uint64_t salt) { checksum = compute_checksum(salt); }
  uint64_t compute_checksum(uint64_t salt) const;
  std::array<char, header_bytes> header() const;
  size_t sectors() const { return (header_bytes + data.size() + sector - 1) / sector; }

  Link link;
  uint64_t synced = 0;  // Blocks numbered below this were durable before this one was written.
  Bytes data;
  uint64_t checksum = 0;
};

}  // namespace caravan::store
