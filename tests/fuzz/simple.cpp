// Layers: dsl
#include "caravan/context.h"
#include "caravan/route_builder.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace caravan;
  const std::string text(data, size);
  if (text.find("resource:") != std::string::npos || text.find("load") != std::string::npos) {
    return -1;  // These read files.
  }
  Context context;
  context.add_routes([&](RouteBuilder& routes) {
    routes.from("direct:in").set_body(simple(text)).filter(simple(text)).stop();
  });
  context.check();
  return 0;
}
