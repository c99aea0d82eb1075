#pragma once

#include <set>
#include <span>

#include "store/local/folder.h"
#include "store/local/frame.h"

namespace caravan::store {

std::string segment_name(Extent segment);

// Which segment files exist. Those after the one being written are spares.
class Segments {
 public:
  Segments(Folder& folder, uint64_t segment_bytes);

  const std::set<Extent>& all() const { return all_; }
  // Makes sure that these segments have their disk space. Throws if the disk is full.
  void prepare(Extent first, Extent last);
  // Keeps a finished segment as a spare, if one is wanted. Otherwise the caller removes its file.
  bool recycle(Extent finished, Extent current);
  // Whether all of the file has been written once, which makes syncs cheaper.
  bool take_recycled(Extent segment) { return recycled_.erase(segment) > 0; }

 private:
  Folder& folder_;
  const uint64_t segment_bytes_;
  std::set<Extent> all_;
  std::set<Extent> recycled_;
  Extent prepared_ = 0;
};

// Writes frames to the end of the journal. Calls block.
class SegmentWriter {
 public:
  SegmentWriter(Folder& folder, uint64_t segment_bytes)
      : folder_(folder), segment_bytes_(segment_bytes) {}

  // The frames follow one another in one segment.
  void write_and_sync(std::span<const Frame> frames, bool recycled);

 private:
  Folder& folder_;
  const uint64_t segment_bytes_;
  Extent segment_ = 0;
  std::unique_ptr<File> file_;
  uint64_t touched_ = 0;  // The file has been written up to here.
};

}  // namespace caravan::store
