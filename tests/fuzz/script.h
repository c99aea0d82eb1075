#pragma once

#include "io/connection.h"

namespace caravan {

// A client that sends `bytes`, `piece` at a time, and leaves.
class Script final : public Connection {
 public:
  Script(std::string bytes, size_t piece) : bytes_(std::move(bytes)), piece_(piece) {}

  Task<bool> receive() override {
    co_await yield();
    const size_t before = std::exchange(arrived_, std::min(arrived_ + piece_, bytes_.size()));
    co_return arrived_ > before;
  }
  std::string_view input() const override { return {bytes_.data() + used_, arrived_ - used_}; }
  void consume(size_t count) override { used_ += count; }
  std::string& output() override { return output_; }
  void send(const Bytes& bytes) override { output_ += bytes.view(); }
  void flush() override {}
  size_t unsent() const override { return 0; }
  Task<> drain(size_t /*limit*/) override { return {}; }
  void close() override {}
  Task<> finish(Duration /*limit*/) override { return {}; }
  bool is_open() const override { return true; }
  const std::string& failure() const override { return output_; }
  const Address& peer() const override { return peer_; }

 private:
  const std::string bytes_;
  const size_t piece_;
  size_t arrived_ = 0;
  size_t used_ = 0;
  std::string output_;
  Address peer_;
};

}  // namespace caravan
