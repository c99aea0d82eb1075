#pragma once

#include "engine/catalog.h"

namespace caravan {

// Every step, component, language, format and bean that Caravan has.
const Catalog& built_ins();

}  // namespace caravan
