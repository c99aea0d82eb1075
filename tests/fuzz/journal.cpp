// Layers: broker
// The input is read as a frame of a segment file, and as a checkpoint followed by blocks.
#include "base/log.h"
#include "broker/session.h"
#include "io/loop.h"
#include "memory_log.h"
#include "store/local/frame.h"

namespace caravan {
namespace {

class MemoryFile final : public store::File {
 public:
  explicit MemoryFile(std::string_view bytes) : bytes_(bytes) {}
  uint64_t size() override { return bytes_.size(); }
  size_t read(uint64_t offset, std::span<char> into) override {
    return offset < size() ? bytes_.copy(into.data(), into.size(), offset) : 0;
  }
  void write(uint64_t /*offset*/, std::span<const std::string_view> /*pieces*/) override {}
  void allocate(uint64_t /*size*/) override {}
  void sync() override {}

 private:
  const std::string_view bytes_;
};

Task<> recover_and_drain(std::string_view bytes) {
  auto log = std::make_unique<MemoryLog>();
  binary::LittleReader in(bytes);
  log->state = Bytes(in.sized<uint16_t>());
  while (!in.done()) {
    if (const Bytes block(in.sized<uint16_t>()); !block.empty()) log->blocks.push_back(block);
  }
  const auto broker = co_await broker::Broker::open(std::move(log));
  for (const std::string& id : broker->prepared()) co_await broker->resolve(id, true);
  broker::Session session(*broker);
  std::unique_ptr<broker::Consumer> consumer = session.subscribe({
      .destination = broker::Destination::queue(">"),
      .deliver = [&](const broker::Delivery& delivery) { consumer->ack(delivery.tag); },
  });
  co_await breathe();
  co_await broker->close();
}

}  // namespace
}  // namespace caravan

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace caravan;
  log::set_level(log::Level::off);
  MemoryFile segment({data, size});
  store::Frame::read(segment, store::first_block_of(1), 0);
  try {
    run_task([&] { return recover_and_drain({data, size}); });
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
