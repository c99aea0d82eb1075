// Layers: broker
// A whole conversation: the first byte picks the version and the size of each read.
#include "base/log.h"
#include "broker/front_end.h"
#include "io/loop.h"
#include "memory_log.h"
#include "script.h"

namespace caravan {
namespace {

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
