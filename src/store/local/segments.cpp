#include "store/local/segments.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace caravan::store {
namespace {

constexpr std::string_view prefix = "segment-";
constexpr size_t most_spares = 6;

std::string_view zeros() {
  static const std::string bytes(size_t{256} << 10, '\0');
  return bytes;
}

}  // namespace

std::string segment_name(Extent segment) { return fmt::format("{}{:010}", prefix, segment); }

Segments::Segments(Folder& folder, uint64_t segment_bytes)
    : folder_(folder), segment_bytes_(segment_bytes) {
  for (const std::string& name : folder.list()) {
    if (!name.starts_with(prefix)) continue;
    if (const auto number = parse_integer(name.substr(prefix.size()))) all_.insert(*number);
  }
}

void Segments::prepare(Extent first, Extent last) {
  for (Extent segment = std::max(first, prepared_ + 1); segment <= last; ++segment) {
    const auto file = folder_.create(segment_name(segment));
    try {
      file->allocate(segment_bytes_);
    } catch (const Error&) {
      if (!all_.contains(segment)) folder_.remove(segment_name(segment));
      throw;
    }
    all_.insert(segment);
    prepared_ = segment;
  }
}

bool Segments::recycle(Extent finished, Extent current) {
  const Extent spare = std::max(*all_.rbegin(), current) + 1;
  const bool wanted = spare - current <= most_spares;
  if (wanted) {
    folder_.rename(segment_name(finished), segment_name(spare));
    all_.insert(spare);
    recycled_.insert(spare);
  }
  all_.erase(finished);
  return wanted;
}

void SegmentWriter::write_and_sync(std::span<const Frame> frames, bool recycled) {
  const BlockId first = frames.front().link.block;
  if (extent_of(first) != segment_) {
    segment_ = extent_of(first);
    file_ = folder_.open(segment_name(segment_));
    folder_.sync();
    touched_ = recycled ? segment_bytes_ : 0;
  }

  std::vector<std::array<char, Frame::header_bytes>> headers;
  headers.reserve(frames.size());
  std::vector<std::string_view> pieces;
  const uint64_t start = Frame::offset_of(first);
  uint64_t end = start;
  for (const Frame& frame : frames) {
    const size_t size = frame.sectors() * Frame::sector;
    pieces.emplace_back(headers.emplace_back(frame.header()).data(), Frame::header_bytes);
    pieces.push_back(frame.data);
    pieces.push_back(zeros().substr(0, size - Frame::header_bytes - frame.data.size()));
    end += size;
  }
  // The first write to a place changes the file's metadata, which makes its sync slower. Small
  // writes pay that once for many, by writing ahead.
  if (end > touched_ && end - start < zeros().size() / 8 && end < segment_bytes_) {
    pieces.push_back(zeros().substr(0, segment_bytes_ - end));
    touched_ = end + pieces.back().size();
  }
  file_->write(start, pieces);
  file_->sync();
}

}  // namespace caravan::store
