#include "model/node.h"

#include <algorithm>

#include "base/text.h"

namespace caravan {

const Node* Node::find(std::string_view child) const {
  const auto found = std::ranges::find(children, child, &Node::name);
  return found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view child) {
  const auto found = std::ranges::find(children, child, &Node::name);
  return found == children.end() ? nullptr : &*found;
}

std::string Node::text_of(std::string_view child) const {
  const Node* found = find(child);
  return found != nullptr ? found->text : "";
}

Node& Node::add(std::string child, std::string child_text) {
  children.push_back({std::move(child), std::move(child_text), location});
  return children.back();
}

std::string camel_case(std::string_view kebab_case) {
  std::string out;
  for (const std::string_view word : split(kebab_case, '-')) {
    out += out.empty() ? word.substr(0, 1) : to_upper(word.substr(0, 1));
    if (!word.empty()) out += word.substr(1);
  }
  return out;
}

}  // namespace caravan
