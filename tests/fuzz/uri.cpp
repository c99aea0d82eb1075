// Layers: model

#include "model/uri.h"

#include "model/properties.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view text(data, size);
  try {
    caravan::Properties properties;
    properties.add_defaults(text);
    caravan::display_uri(caravan::parse_uri(properties.resolve(text), {}, nullptr, size % 2 == 0));
  } catch (const caravan::Error&) {
    return 0;
  }
  return 0;
}
