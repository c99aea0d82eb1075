#pragma once

#include <string>

#include "engine/catalog.h"

namespace caravan {

// Each element called `name` (of any prefix) as XML text, read from `source` as they are needed.
ExpressionPtr xml_elements(ExpressionPtr source, std::string name);

void add_xml_languages(Catalog& catalog);

}  // namespace caravan
