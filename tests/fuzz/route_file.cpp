// Layers: dsl

#include "base/log.h"
#include "caravan/context.h"

// Reaches the YAML and XML loaders, placeholders, URIs and every option table.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  caravan::log::set_level(caravan::log::Level::off);
  const std::string text(data, size);
  // These would have it read other files.
  for (const char* word : {"import", "ocation"}) {
    if (text.find(word) != std::string::npos) return -1;
  }
  caravan::Context context;
  context.load_text("routes", text);
  context.check();
  return 0;
}
