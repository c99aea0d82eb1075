// Layers: languages
#include "languages/jsonpath/query.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace caravan;
  static const Value document =
      Value::from_json(Bytes(R"({"a":[{"b":1,"c":"x"},{"b":2.5e3},[],null],"d":{"a":true}})"));
  try {
    jsonpath::evaluate(jsonpath::parse({data, size}, nullptr), document, Exchange(), {}).to_json();
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
