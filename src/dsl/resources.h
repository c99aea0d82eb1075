#pragma once

#include "model/node.h"
#include "model/problems.h"

namespace caravan {

// Adds what a Kubernetes resource holds to `document`, as the items that a route file would have:
// an Integration's flows, a Pipe's route, or a Kamelet's template.
void add_resource(const Node& resource, Node& document, Problems& problems);

}  // namespace caravan
