#include "store/local/frame.h"

#include <xxhash.h>

#include "base/binary.h"

namespace caravan::store {

std::array<char, Frame::header_bytes> Frame::header() const {
  std::array<char, header_bytes> bytes{};
  char* at = bytes.data();
  for (const uint64_t field : {checksum, link.block, link.number, link.previous, synced}) {
    binary::store<std::endian::little>(at, field);
    at += sizeof field;
  }
  binary::store<std::endian::little>(at, static_cast<uint32_t>(data.size()));
  return bytes;
}

uint64_t Frame::compute_checksum(uint64_t salt) const {
  const auto fields = header();
  const uint64_t seed =
      XXH3_64bits_withSeed(fields.data() + sizeof checksum, header_bytes - sizeof checksum, salt);
  return XXH3_64bits_withSeed(data.data(), data.size(), seed);
}

bool Frame::may_start(const char* bytes, BlockId block) {
  return binary::load<uint64_t, std::endian::little>(bytes + sizeof checksum) == block;
}

std::optional<Frame> Frame::read(File& segment, BlockId block, uint64_t salt) {
  // A small frame takes one read.
  std::array<char, 4 * sector> start;
  const size_t count = segment.read(offset_of(block), start);
  if (count < header_bytes || !may_start(start.data(), block)) return std::nullopt;

  binary::LittleReader in({start.data(), count});
  Frame frame;
  for (uint64_t* field : {&frame.checksum, &frame.link.block, &frame.link.number,
                          &frame.link.previous, &frame.synced}) {
    *field = in.get<uint64_t>();
  }
  const size_t size = in.get<uint32_t>();
  if (size > max_data) return std::nullopt;

  char* data = nullptr;
  frame.data = Bytes::allocate(size, data);
  const size_t held = in.rest().copy(data, size);
  const std::span<char> rest(data + held, size - held);
  if (segment.read(offset_of(block) + header_bytes + held, rest) != rest.size() ||
      frame.checksum != frame.compute_checksum(salt)) {
    return std::nullopt;
  }
  return frame;
}

}  // namespace caravan::store
