// Layers: broker
// A conversation after its login, in which a consumer takes what is sent to the queue "q".
#include "base/log.h"
#include "broker/front_end.h"
#include "broker/openwire/codec.h"
#include "io/loop.h"
#include "memory_log.h"
#include "script.h"

namespace caravan::broker::openwire {
namespace {

// Each frame of the input has a length of one byte, which mutations keep valid more often.
Task<> converse(std::string_view frames) {
  const auto broker = co_await Broker::open(std::make_unique<MemoryLog>());
  std::string bytes;
  write_offer(bytes, 1 << 20);
  write_frame(bytes, ConnectionInfo{.id = {Type::connection_id, "c"}, .client_id = "c"});
  write_frame(bytes, ConsumerInfo{{Type::consumer_id, "c"}, false, Destination::queue("q"), 2});
  while (!frames.empty()) {
    const std::string_view frame = frames.substr(1, static_cast<uint8_t>(frames[0]));
    binary::BigWriter(bytes).sized<int32_t>(frame);
    frames.remove_prefix(1 + frame.size());
  }
  Script script(std::move(bytes), 61);
  Users nobody;
  co_await serve_openwire(script, *broker, nobody);
  co_await broker->close();
}

}  // namespace
}  // namespace caravan::broker::openwire

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  caravan::log::set_level(caravan::log::Level::off);
  caravan::run_task([&] { return caravan::broker::openwire::converse({data, size}); });
  return 0;
}
