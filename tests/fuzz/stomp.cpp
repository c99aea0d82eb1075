// Layers: broker
// A whole conversation: the first byte picks the version and the size of each read.
#include "base/log.h"
#include "broker/front_end.h"
#include "io/loop.h"
#include "memory_log.h"

namespace caravan {
namespace {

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

Task<> converse(uint8_t choice, std::string_view frames) {
  const auto broker = co_await broker::Broker::open(std::make_unique<MemoryLog>());
  std::string hello;
  if (choice % 4 < 3)
    hello = fmt::format("CONNECT\nclient-id:c\naccept-version:1.{}\n\n", choice % 4) + '\0';
  Script script(hello.append(frames), 1 + choice / 4);
  broker::Users nobody;
  co_await broker::serve_stomp(script, *broker, nobody);
  co_await broker->close();
}

}  // namespace
}  // namespace caravan

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  caravan::log::set_level(caravan::log::Level::off);
  if (size > 0) caravan::run_task([&] { return caravan::converse(data[0], {data + 1, size - 1}); });
  return 0;
}
