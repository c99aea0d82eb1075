#pragma once

#include <string>

#include "model/node.h"

namespace caravan {

// An XML file as nodes: attributes are settings, and names lose their namespace prefix. It reads no
// external entity. Throws Code::bad_config, with the line.
Node parse_xml(const std::string& name, const std::string& text);

// A Spring, Blueprint or Camel <bean> in the form that the engine builds: `name`, `type`,
// `properties`, `constructors` and `factoryMethod`. Beans nested in it are added to `siblings`.
Node normalize_bean(const Node& element, std::vector<Node>& siblings);

}  // namespace caravan
