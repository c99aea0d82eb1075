#include "dsl/expansion.h"

#include <algorithm>

#include "dsl/built_ins.h"

namespace caravan {

std::vector<Node> expand(const RouteFiles& files, const Properties& properties,
                         const std::vector<std::string>& stubs, Problems& problems) {
  std::vector<Node> documents = files.documents;
  expand_rest(documents, problems);
  const auto covers_kamelets = [](const std::string& stub) {
    return stub == "all" || stub == "kamelet";
  };
  expand_templates(documents, properties, std::ranges::any_of(stubs, covers_kamelets), problems);
  expand_cross_cutting(documents, problems);
  return documents;
}

std::vector<Node> take_all(std::vector<Node>& documents, std::string_view name) {
  std::vector<Node> taken;
  for (Node& document : documents) {
    std::erase_if(document.children, [&](const Node& item) {
      if (item.name == name) taken.push_back(item);
      return item.name == name;
    });
  }
  return taken;
}

bool is_step(const Node& node) {
  return node.form != Node::Form::setting && built_ins().steps.has(node.name);
}

Node make_step(std::string name, const Location& location, std::string text) {
  return {.name = std::move(name),
          .text = std::move(text),
          .location = location,
          .form = Node::Form::step};
}

std::string uri_of(const Node& endpoint) { return endpoint.text + endpoint.text_of("uri"); }

}  // namespace caravan
