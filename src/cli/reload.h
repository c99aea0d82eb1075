#pragma once

#include "cli/route_arguments.h"

namespace caravan {

// Runs the routes until a signal, and replaces them whenever their files are saved. Routes with a
// fault are reported, and the running ones stay.
Report run_reloading(const RouteArguments& arguments);

}  // namespace caravan
