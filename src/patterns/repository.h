#pragma once

#include <memory>
#include <string>

#include "engine/compiler.h"
#include "store/key_value.h"

namespace caravan {

// Where a step keeps its state: the bean `name`, a store::KeyValue, or if that is empty the data
// directory.
std::shared_ptr<store::KeyValue> repository(Compiler& compiler, const std::string& name);

// What a step's state is stored under, given its `name` within the routes. Every file may have a
// route1, so a route without an id of its own is known by its file too.
std::string state_name(const Compiler& compiler, const std::string& name);

}  // namespace caravan
