#pragma once

#include <memory>

#include "caravan/component.h"
#include "engine/definition.h"

namespace caravan {

// Puts a program's own, blocking component behind the engine's interfaces.
std::unique_ptr<EndpointDefinition> user_endpoint(std::shared_ptr<Component> component);

}  // namespace caravan
