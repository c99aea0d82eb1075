#pragma once

#include <cstddef>
#include <utility>

#include "base/task.h"

namespace caravan {

// Bounds work in progress, in messages and in bytes. An empty window admits a message of any size.
class Window {
 public:
  static constexpr size_t default_messages = 4096;
  static constexpr size_t default_bytes = size_t{8} << 20;

  // A place in the window, given back when destroyed.
  class Place {
   public:
    Place() = default;
    Place(Place&& other) noexcept
        : window_(std::exchange(other.window_, nullptr)), bytes_(other.bytes_) {}
    Place& operator=(Place other) noexcept {
      std::swap(window_, other.window_);
      std::swap(bytes_, other.bytes_);
      return *this;
    }
    ~Place() {
      if (window_ == nullptr) return;
      --window_->messages_;
      window_->bytes_ -= bytes_;
      window_->freed_.wake_all();
    }

   private:
    friend class Window;
    Place(Window* window, size_t bytes) : window_(window), bytes_(bytes) {}

    Window* window_ = nullptr;
    size_t bytes_ = 0;
  };

  explicit Window(size_t max_messages = default_messages, size_t max_bytes = default_bytes)
      : max_messages_(max_messages), max_bytes_(max_bytes) {}

  void resize(size_t max_messages) { max_messages_ = max_messages; }
  size_t max_messages() const { return max_messages_; }
  size_t messages() const { return messages_; }
  bool has_room() const { return messages_ < max_messages_ && bytes_ < max_bytes_; }

  // Always succeeds: callers check for room first.
  Place take(size_t bytes) {
    ++messages_;
    bytes_ += bytes;
    return {this, bytes};
  }

  Task<> room() { return has_room() ? Task<>() : wait_for_room(); }
  Task<> empty() {
    while (messages_ > 0) co_await freed_.wait();
  }

 private:
  Task<> wait_for_room();

  size_t max_messages_;
  size_t max_bytes_;
  size_t messages_ = 0;
  size_t bytes_ = 0;
  Signal freed_;
};

}  // namespace caravan
