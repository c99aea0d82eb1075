#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/node.h"
#include "model/problems.h"
#include "model/properties.h"

namespace caravan {

// Route files as they are read, with the property files that they name.
class RouteFiles {
 public:
  // Reads a route file, a .properties file, or those in a folder. Faults go to `problems`.
  void read(const std::string& path);
  // `name` tells YAML from XML by its extension, and places errors.
  void read_text(const std::string& name, const std::string& text);
  // Reads the comma-separated property files that the route file at `origin` names.
  void read_properties(const std::string& locations, const Location& origin, bool optional);

  std::vector<Node> documents;
  Properties properties;
  Problems problems;

 private:
  void read_file(const std::string& path);
  std::set<std::string> seen_;
};

// How deep a route file's structure may be.
constexpr int max_nesting = 200;

// Any YAML map as nodes, with its keys as they are written. Throws if the text is malformed.
Node parse_yaml(const std::string& name, const std::string& text);

// Each adds a document to `files`, or throws if the text is malformed.
void read_yaml_routes(const std::string& name, const std::string& text, RouteFiles& files);
void read_xml_routes(const std::string& name, const std::string& text, RouteFiles& files);

}  // namespace caravan
