#include "dsl/expansion.h"

#include "dsl/built_ins.h"

namespace caravan {

std::vector<Node> expand(const RouteFiles& files, const Properties& properties,
                         Problems& problems) {
  std::vector<Node> documents = files.documents;
  expand_rest(documents, problems);
  expand_templates(documents, properties, problems);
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
