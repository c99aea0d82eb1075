#pragma once

#include <memory>
#include <string>

#include "engine/compiler.h"
#include "store/key_value.h"

namespace caravan {

// Where a step keeps its state: the bean `name`, a store::KeyValue, or if that is empty the data
// directory.
std::shared_ptr<store::KeyValue> repository(Compiler& compiler, const std::string& name);

}  // namespace caravan
