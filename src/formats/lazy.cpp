#include "formats/lazy.h"

#include <limits>

namespace caravan {
namespace {

constexpr size_t piece_size = size_t{64} << 10;
constexpr size_t few_bytes = size_t{1} << 20;

template <class Base, class Opened>
class Opener final : public Base {
 public:
  explicit Opener(std::function<std::unique_ptr<Opened>()> open) : open_(std::move(open)) {}
  std::unique_ptr<Opened> open() const override { return open_(); }

 private:
  std::function<std::unique_ptr<Opened>()> open_;
};

class ListWriter final : public Reader {
 public:
  ListWriter(const Value& list, std::shared_ptr<const ListLayout> layout)
      : items_(list.items()), layout_(std::move(layout)) {}

  Bytes next() override { return write(piece_size); }

  Bytes write(size_t enough) {
    if (!items_) return {};
    std::string out = started_ ? "" : layout_->opening;
    for (Value item; out.size() < enough;) {
      if (!items_->next(item)) {
        items_.reset();
        out += layout_->closing;
        break;
      }
      if (std::exchange(started_, true)) out += layout_->separator;
      layout_->write_item(out, item);
    }
    return Bytes(std::move(out));
  }

 private:
  std::unique_ptr<Cursor> items_;
  std::shared_ptr<const ListLayout> layout_;
  bool started_ = false;
};

}  // namespace

Value lazy_list(std::function<std::unique_ptr<Cursor>()> open) {
  return std::shared_ptr<const Sequence>(new Opener<Sequence, Cursor>(std::move(open)));
}

Value lazy_bytes(std::function<std::unique_ptr<Reader>()> open) {
  const std::unique_ptr<Reader> reader = open();
  for (std::string all; all.size() <= few_bytes;) {
    const Bytes piece = reader->next();
    if (piece.empty()) return Value::bytes(Bytes(std::move(all)));
    all += piece.view();
  }
  return std::shared_ptr<const Stream>(new Opener<Stream, Reader>(std::move(open)));
}

Value write_list(const Value& list, const std::shared_ptr<const ListLayout>& layout) {
  const bool in_memory = list.weight() > 0;
  if (in_memory) {
    return Value::bytes(ListWriter(list, layout).write(std::numeric_limits<size_t>::max()));
  }
  return lazy_bytes([list, layout] { return std::make_unique<ListWriter>(list, layout); });
}

}  // namespace caravan
