#pragma once

#include "engine/compiler.h"

namespace caravan::jms {

// Has messages that nothing handled parked in the queue caravan.failed, and runs those that
// `caravan queue replay` sends back.
void add_parking(Compiler& compiler);

}  // namespace caravan::jms
