#include "patterns/repository.h"

#include "engine/runtime.h"
#include "store/local/data_directory.h"

namespace caravan {

std::shared_ptr<store::KeyValue> repository(Compiler& compiler, const std::string& name) {
  if (!name.empty()) {
    if (auto named = compiler.bean<store::KeyValue>(name, "a repository")) return named;
  }
  // The runtime owns it, and outlives every step.
  return {std::shared_ptr<void>(), &compiler.runtime().data_directory().key_value()};
}

}  // namespace caravan
