#include "patterns/repository.h"

#include "base/text.h"
#include "engine/runtime.h"
#include "io/files.h"
#include "store/local/data_directory.h"

namespace caravan {

std::shared_ptr<store::KeyValue> repository(Compiler& compiler, const std::string& name) {
  if (!name.empty()) {
    if (auto named = compiler.bean<store::KeyValue>(name, "a repository")) return named;
  }
  // The runtime owns it, and outlives every step.
  return {std::shared_ptr<void>(), &compiler.runtime().data_directory().key_value()};
}

std::string state_name(const Compiler& compiler, const std::string& name) {
  const std::string& route = compiler.route_id();
  const bool numbered = route.starts_with("route") && parse_integer(route.substr(5));
  return numbered ? std::string(files::base_name(compiler.node().location.file)) + ":" + name
                  : name;
}

}  // namespace caravan
