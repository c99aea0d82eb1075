#pragma once

#include <string>

#include "engine/compiler.h"

namespace caravan {

// Runs the bean named `name`.`method` or else `name`: a processor, or an expression that gives the
// new body.
StepPtr native_bean_step(Compiler& compiler, const std::string& name, const std::string& method);

}  // namespace caravan
