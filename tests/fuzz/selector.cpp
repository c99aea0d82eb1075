// Layers: broker
#include "broker/selector.h"

#include "caravan/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace caravan;
  static const broker::Message message{
      .properties = {{"n", INT64_MIN}, {"x", 2.5}, {"s", "ab%é"}, {"t", "7"}, {"b", true}}};
  try {
    broker::Selector({data, size}, size % 2 == 0).matches(message);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
