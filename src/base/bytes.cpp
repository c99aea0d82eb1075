#include "caravan/bytes.h"

#include <algorithm>
#include <new>

namespace caravan {
namespace {

// A count and its bytes in one allocation.
class Block final : public detail::Shared {
 public:
  explicit Block(size_t size) : size_(size) {}
  size_t capacity() const override { return size_; }
  char* data() { return reinterpret_cast<char*>(this + 1); }

 private:
  void destroy() const override {
    this->~Block();
    ::operator delete(const_cast<Block*>(this));
  }

  size_t size_;
};

struct AdoptedString final : detail::Shared {
  size_t capacity() const override { return text.capacity(); }
  std::string text;
};

// Below this, one copy is cheaper than keeping two allocations.
constexpr size_t adopt_from = 1024;

}  // namespace

Bytes Bytes::allocate(size_t size, char*& data) {
  auto* block = new (::operator new(sizeof(Block) + size)) Block(size);
  data = block->data();
  return {detail::Hold(block), {data, size}};
}

Bytes::Bytes(std::string_view text) {
  if (text.empty()) return;
  char* data = nullptr;
  *this = allocate(text.size(), data);
  std::copy(text.begin(), text.end(), data);
}

Bytes::Bytes(std::string&& text) {
  if (text.size() < adopt_from) {
    *this = Bytes(std::string_view(text));
    return;
  }
  auto* adopted = new AdoptedString;
  adopted->text = std::move(text);
  owner_ = detail::Hold(adopted);
  view_ = adopted->text;
}

Bytes Bytes::compact() const {
  const bool wasteful = owner_.get() != nullptr && owner_.get()->capacity() > 2 * size() + 256;
  return wasteful ? Bytes(view_) : *this;
}

}  // namespace caravan
