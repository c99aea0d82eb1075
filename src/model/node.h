#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "caravan/error.h"

namespace caravan {

// Routes as data. YAML, XML and the C++ builder all produce this one tree, in which
//
//   - setHeader: {name: a, simple: b}    and    <setHeader name="a"><simple>b</simple></setHeader>
//
// are both a node `setHeader` with the children `name` and `simple`.
struct Node {
  enum class Form : uint8_t {
    setting,  // A YAML key, an XML attribute or a URI option: never a step.
    step,     // An item of a YAML `steps` list.
    element,  // An XML element, which may be either.
  };

  // The first child of that name, or null.
  const Node* find(std::string_view child) const;
  Node* find(std::string_view child);
  // That child's text; empty if there is none.
  std::string text_of(std::string_view child) const;
  // Adds a setting at this node's location, and returns it.
  Node& add(std::string child, std::string child_text = "");

  std::string name;
  std::string text;
  Location location;
  std::vector<Node> children;
  Form form = Form::setting;
  bool unresolved = false;  // The text holds an unset placeholder, so it cannot be judged.
};

// "set-body" becomes "setBody".
std::string camel_case(std::string_view kebab_case);

}  // namespace caravan
