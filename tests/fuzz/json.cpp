// Layers: base

#include <cstdlib>

#include "caravan/error.h"
#include "caravan/value.h"

namespace {

using caravan::Value;

Value taken_apart(const Value& value) {
  if (value.is_map()) {
    caravan::Map map;
    for (const auto& [key, member] : value.to_map()) map.set(key, taken_apart(member));
    return map;
  }
  if (!value.is_list()) return value;
  caravan::List list;
  for (const Value& item : value.to_list()) list.push_back(taken_apart(item));
  return list;
}

}  // namespace

// What is accepted means the same after it is taken apart, written and read again.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  Value document;
  try {
    document = Value::from_json(caravan::Bytes(std::string_view(data, size)));
  } catch (const caravan::Error&) {
    return 0;
  }
  if (!(Value::from_json(taken_apart(document).to_json()) == document)) std::abort();
  return 0;
}
