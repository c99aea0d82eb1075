#pragma once

// All that a program needs to run routes.

#include "caravan/component.h"
#include "caravan/context.h"
#include "caravan/route_builder.h"

namespace caravan {

// The whole `caravan` command, with a program's own beans and components available to the routes.
// Returns the exit status.
int command_main(int argc, char** argv, const Registry& registry = {});

}  // namespace caravan
