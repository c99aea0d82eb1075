#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace caravan {
namespace detail {

// The reference-counted storage behind Bytes, Value, List and Map.
class Shared {
 public:
  Shared() = default;
  Shared(const Shared& /*other*/) {}
  Shared& operator=(const Shared&) = delete;
  virtual ~Shared() = default;

  void retain() const { holders_.fetch_add(1, std::memory_order_relaxed); }
  void release() const {
    if (unique() || holders_.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
  }
  bool unique() const { return holders_.load(std::memory_order_acquire) == 1; }
  // How many bytes of buffer a holder keeps alive.
  virtual size_t capacity() const { return 0; }

 private:
  virtual void destroy() const { delete this; }

  mutable std::atomic<size_t> holders_{1};
};

// One count on a Shared.
class Hold {
 public:
  Hold() = default;
  explicit Hold(Shared* adopted) : shared_(adopted) {}
  Hold(const Hold& other) : shared_(other.shared_) {
    if (shared_ != nullptr) shared_->retain();
  }
  Hold(Hold&& other) noexcept : shared_(std::exchange(other.shared_, nullptr)) {}
  Hold& operator=(Hold other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  ~Hold() {
    if (shared_ != nullptr) shared_->release();
  }

  Shared* get() const { return shared_; }

 private:
  Shared* shared_ = nullptr;
};

}  // namespace detail

// Immutable bytes. Copies and slices share one buffer, and may cross threads.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string_view text);
  explicit Bytes(const char* text) : Bytes(std::string_view(text)) {}
  explicit Bytes(std::string&& text);

  // Refers to `text` without copying it, so it must last for ever, as a literal does.
  static Bytes fixed(std::string_view text) { return {{}, text}; }
  // A new buffer that the caller fills through `data` before sharing it.
  static Bytes allocate(size_t size, char*& data);

  const char* data() const { return view_.data(); }
  size_t size() const { return view_.size(); }
  bool empty() const { return view_.empty(); }
  std::string_view view() const { return view_; }
  std::string str() const { return std::string(view_); }
  operator std::string_view() const { return view_; }  // NOLINT(google-explicit-constructor)

  Bytes slice(size_t start, size_t length = std::string_view::npos) const {
    return {owner_, view_.substr(start, length)};
  }
  // `part` must lie within these bytes.
  Bytes slice(std::string_view part) const { return {owner_, part}; }
  // The same bytes, copied if they keep a much larger buffer alive. Use before holding for long.
  Bytes compact() const;

  friend bool operator==(const Bytes& left, std::string_view right) { return left.view_ == right; }
  friend bool operator==(const Bytes& left, const Bytes& right) {
    return left.view_ == right.view_;
  }

 private:
  friend class Value;
  Bytes(detail::Hold owner, std::string_view view) : owner_(std::move(owner)), view_(view) {}

  detail::Hold owner_;
  std::string_view view_{""};
};

}  // namespace caravan
