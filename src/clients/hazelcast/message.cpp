#include "clients/hazelcast/message.h"

#include <algorithm>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"

namespace caravan::hazelcast {
namespace {

constexpr size_t head_size = 6;
constexpr uint16_t whole_flags = 0xC000;
constexpr uint16_t final_flag = 0x2000;
constexpr uint16_t begin_flag = 0x1000;
constexpr uint16_t end_flag = 0x0800;
constexpr uint16_t null_flag = 0x0400;
constexpr uint16_t event_flag = 0x0200;

// The member did nothing: it is not active, the partition is migrating, and so on.
constexpr int32_t retryable_codes[] = {8, 19, 39, 46, 47, 53, 62, 82, 90};
constexpr int32_t member_left_code = 33;
constexpr int32_t operation_timeout_code = 38;

}  // namespace

Uuid new_uuid() {
  Uuid id{};
  std::ranges::copy(random_bytes(16), id.begin() + 1);
  return id;
}

Request::Request(uint32_t type) {
  bytes_.reserve(128);
  add_frame(whole_flags, "");
  fixed(type).fixed<int64_t>(0).fixed<int32_t>(0);
}

Request& Request::fixed(const Uuid& id) {
  for (const char byte : id) fixed(byte);
  return *this;
}

Request& Request::add_frame(uint16_t flags, std::string_view content) {
  last_frame_ = bytes_.size();
  binary::LittleWriter out(bytes_);
  out.put<int32_t>(head_size + content.size());
  out.put<uint16_t>(flags);
  out.bytes(content);
  return *this;
}

Request& Request::add(std::string_view bytes) { return add_frame(0, bytes); }

Request& Request::add_null() { return add_frame(null_flag, ""); }

Request& Request::add_list(std::span<const std::string> items) {
  add_frame(begin_flag, "");
  for (const std::string& item : items) add(item);
  return add_frame(end_flag, "");
}

void Request::write(std::string& out, int64_t correlation, int32_t partition) const {
  const size_t start = out.size();
  binary::LittleWriter writer(out);
  writer.bytes(bytes_);
  writer.patch<int64_t>(start + head_size + 4, correlation);
  writer.patch<int32_t>(start + head_size + 12, partition);
  out[start + last_frame_ + 5] |= final_flag >> 8;
}

Message::Message(Bytes frames) : frames_(std::move(frames)), rest_(frames_) {
  // Members do not fragment what they send.
  if ((next_flags() & whole_flags) != whole_flags)
    throw Error(Code::corrupt, "a fragmented message is not supported");
  is_event_ = (next_flags() & event_flag) != 0;
  fixed_ = binary::LittleReader(next());
  type_ = fixed_.get<uint32_t>();
  correlation_ = fixed_.get<int64_t>();
  fixed_.bytes(is_event_ ? 4 : 1);
}

uint16_t Message::next_flags() const {
  binary::LittleReader ahead = rest_;
  ahead.get<int32_t>();
  return ahead.get<uint16_t>();
}

Uuid Message::fixed_uuid() {
  Uuid id{};
  std::ranges::copy(fixed_.bytes(id.size()), id.begin());
  return id;
}

Bytes Message::next() {
  const auto length = rest_.get<uint32_t>();
  rest_.get<uint16_t>();
  return frames_.slice(rest_.bytes(length - head_size));
}

std::optional<Bytes> Message::next_or_null() {
  const bool is_null = (next_flags() & null_flag) != 0;
  Bytes content = next();
  return is_null ? std::nullopt : std::optional(std::move(content));
}

void Message::begin() {
  if ((next_flags() & begin_flag) == 0) throw Error(Code::corrupt, "a structure is missing");
  next();
}

bool Message::ends() {
  const bool is_end = (next_flags() & end_flag) != 0;
  if (is_end) next();
  return is_end;
}

void Message::skip_to_end() {
  for (size_t depth = 1; depth > 0; next()) {
    if ((next_flags() & begin_flag) != 0) ++depth;
    if ((next_flags() & end_flag) != 0) --depth;
  }
}

std::vector<Bytes> Message::next_list() {
  std::vector<Bytes> items;
  for (begin(); !ends();) items.push_back(next());
  return items;
}

std::optional<Error> Message::failure() {
  if (type_ != 0) return std::nullopt;
  begin();
  begin();
  const auto number = binary::LittleReader(next()).get<int32_t>();
  const Bytes java_class = next();
  const Bytes text = next_or_null().value_or(Bytes());
  Code code = Code::bad_message;
  if (std::ranges::find(retryable_codes, number) != std::end(retryable_codes))
    code = Code::unavailable;
  if (number == member_left_code || number == operation_timeout_code) code = Code::unknown_outcome;
  return error(code, "Hazelcast says {}: {}", printable(java_class), printable(text, 500))
      .as(java_class.str());
}

size_t Framer::measure(std::string_view input) {
  while (input.size() - scanned_ >= head_size) {
    binary::LittleReader head(input.substr(scanned_));
    const auto length = head.get<uint32_t>();
    if (length < head_size || length > largest - scanned_) {
      throw error(Code::corrupt,
                  "it does not speak Hazelcast's protocol, or a message exceeds {} MiB",
                  largest >> 20);
    }
    if (input.size() - scanned_ < length) break;
    scanned_ += length;
    if ((head.get<uint16_t>() & final_flag) != 0) return std::exchange(scanned_, 0);
  }
  return 0;
}

}  // namespace caravan::hazelcast
