#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "caravan/value.h"

namespace caravan {

// The part of a text that a reader of records has in memory. It drops a byte order mark.
class TextWindow {
 public:
  static constexpr size_t max_record = size_t{64} << 20;

  explicit TextWindow(const Value& text);

  // What is read and not yet skipped. It is valid until the next widen().
  std::string_view rest() const { return rest_; }
  // Whether nothing follows rest().
  bool complete() const { return !reader_; }
  void skip(size_t count) { rest_.remove_prefix(count); }
  // `part` lies within what rest() gave since the last widen().
  Bytes share(std::string_view part) const { return buffer_.slice(part); }
  // Reads on, since the record numbered `record` does not end within rest(). A long rest() is
  // doubled, so scanning it again from its start takes linear time overall.
  void widen(uint64_t record);

 private:
  std::unique_ptr<Reader> reader_;
  Bytes buffer_;
  std::string_view rest_;
};

}  // namespace caravan
