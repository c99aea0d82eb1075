#include "formats/text_window.h"

#include <algorithm>
#include <vector>

#include "base/error.h"

namespace caravan {

TextWindow::TextWindow(const Value& text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.stream() != nullptr) {
    reader_ = text.read();
    while (!complete() && rest_.size() < byte_order_mark.size()) widen(1);
  } else {
    buffer_ = text.to_bytes();
    rest_ = buffer_;
  }
  if (rest_.starts_with(byte_order_mark)) skip(byte_order_mark.size());
  if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF")) {
    throw error(Code::bad_message, "the text is in UTF-16, not UTF-8")
        .hint("set charset=UTF-16 where it is read");
  }
}

void TextWindow::widen(uint64_t record) {
  if (rest_.size() > max_record) {
    throw error(Code::bad_message, "record {} exceeds the limit of {} MiB", record,
                max_record >> 20)
        .hint("check the separator, and look for a quote that is never closed");
  }
  const size_t wanted = std::min(rest_.size() * 2, max_record) + 1;
  std::vector<Bytes> pieces;
  size_t size = rest_.size();
  while (reader_ && size < wanted) {
    Bytes piece = reader_->next();
    if (piece.empty()) {
      reader_.reset();
    } else {
      size += piece.size();
      pieces.push_back(std::move(piece));
    }
  }
  if (pieces.empty()) return;
  if (rest_.empty()) {
    buffer_ = pieces.front();
  } else {
    char* end = nullptr;
    Bytes joined = Bytes::allocate(size, end);
    end = std::copy(rest_.begin(), rest_.end(), end);
    for (const Bytes& piece : pieces) end = std::copy_n(piece.data(), piece.size(), end);
    buffer_ = std::move(joined);
  }
  rest_ = buffer_;
}

}  // namespace caravan
