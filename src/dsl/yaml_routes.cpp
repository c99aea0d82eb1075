// Camel's YAML DSL.

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "dsl/resources.h"
#include "dsl/route_files.h"

namespace caravan {
namespace {

// Turns YAML into nodes: a key is a child, a list repeats it, and `steps` are children in place.
class Converter {
 public:
  Converter(std::string file, Problems& problems) : file_(std::move(file)), problems_(problems) {}

  Location place(const YAML::Mark& mark) const { return {file_, mark.line + 1, mark.column + 1}; }

  // The parser's own words do not name these causes.
  Error malformed(const YAML::Exception& failure, std::string_view text) const {
    const auto has = [&](std::string_view part) {
      return text.find(part) != std::string_view::npos;
    };
    const char* hint = has("\n\t") ? "indent with spaces, not tabs"
                       : has("\xC2\xA0")
                           ? "the file has a no-break space, which is no space to YAML"
                       : has("```")              ? "remove the ``` lines"
                       : has("\r") && !has("\n") ? "the lines end in a bare carriage return"
                                                 : "";
    return error(Code::bad_config, "bad YAML: {}", failure.msg).hint(hint).at(place(failure.mark));
  }

  // Adds each entry of a list of one-key maps.
  void add_items(Node& parent, const YAML::Node& list, Node::Form form, int depth) {
    if (list.IsNull()) return;
    if (!list.IsSequence()) {
      return problems_.error(Error(Code::bad_config, "expected a list here")
                                 .hint("start each item with '- '")
                                 .at(place(list.Mark())));
    }
    for (const YAML::Node& item : list) {
      const size_t first = parent.children.size();
      if (item.IsScalar()) {
        parent.children.push_back({.name = item.Scalar(), .location = place(item.Mark())});
      } else if (item.IsMap() && item.size() == 1) {
        add_entries(parent, item, false, depth);
      } else if (!item.IsNull()) {
        problems_.error(Error(Code::bad_config, "each item here must have exactly one key")
                            .hint("indent the options further than the name they belong to")
                            .at(place(item.Mark())));
      }
      for (size_t i = first; i < parent.children.size(); ++i) parent.children[i].form = form;
    }
  }

  // `verbatim` keys are the user's own, not Camel's words.
  void add_entries(Node& parent, const YAML::Node& map, bool verbatim, int depth) {
    for (const auto& entry : map) {
      const Location location = place(entry.first.Mark());
      if (!entry.first.IsScalar()) {
        problems_.error(Error(Code::bad_config, "a key must be plain text")
                            .hint("put a value that starts with {{ in quotes")
                            .at(location));
        continue;
      }
      std::string name = entry.first.Scalar();
      if (!verbatim && name.find('-') != std::string::npos) {
        problems_.warn(error(Code::bad_config, "'{}' is an old spelling of '{}'", printable(name),
                             printable(camel_case(name)))
                           .at(location));
        name = camel_case(name);
      }
      if (name == "steps" && !verbatim) {
        add_items(parent, entry.second, Node::Form::step, depth + 1);
      } else {
        const bool holds_routes = in_resource_ && parent.name == "spec" &&
                                  (name == "flows" || name == "flow" || name == "template");
        const bool own_keys = (verbatim && !holds_routes) || name == "parameters" ||
                              name == "properties" || name == "constructors";
        add_value(parent, {.name = std::move(name), .location = location}, entry.second, own_keys,
                  depth + 1);
      }
    }
  }

  // Only the routes within it are in Camel's words.
  Node resource(const YAML::Node& root) {
    Node node{.location = place(root.Mark())};
    in_resource_ = true;
    add_entries(node, root, true, 0);
    in_resource_ = false;
    return node;
  }

 private:
  void add_value(Node& parent, Node node, const YAML::Node& value, bool verbatim, int depth) {
    // Aliases can make a small file enormous, or endless.
    constexpr size_t most_nodes = 500'000;
    constexpr size_t most_bytes = size_t{64} << 20;
    if (depth > max_nesting || ++nodes_ > most_nodes || bytes_ > most_bytes) {
      throw error(Code::bad_config,
                  "the file nests over {} deep, or expands to over {} values or {} MiB",
                  max_nesting, most_nodes, most_bytes >> 20)
          .at(node.location);
    }
    if (value.IsSequence()) {
      for (const YAML::Node& item : value)
        add_value(parent, {.name = node.name, .location = place(item.Mark())}, item, verbatim,
                  depth + 1);
      return;
    }
    if (value.IsScalar()) node.text = value.Scalar();
    if (value.IsMap()) add_entries(node, value, verbatim, depth);
    bytes_ += node.name.size() + node.text.size();
    parent.children.push_back(std::move(node));
  }

  std::string file_;
  Problems& problems_;
  bool in_resource_ = false;
  size_t nodes_ = 0;
  size_t bytes_ = 0;
};

// YAML keeps the steps inside `from`; the model keeps them in the route.
void lift_steps(Node& route) {
  Node* from = route.find("from");
  if (from == nullptr) return;
  std::vector<Node> steps;
  for (Node& child : std::exchange(from->children, {})) {
    (child.form == Node::Form::step ? steps : from->children).push_back(std::move(child));
  }
  std::ranges::move(steps, std::back_inserter(route.children));
}

void make_route(Node& item) {
  if (item.name == "from") {
    Node route{.name = "route", .location = item.location};
    if (const Node* id = item.find("id")) route.children.push_back(*id);
    route.children.push_back(std::move(item));
    item = std::move(route);
  }
  if (item.name == "route") lift_steps(item);
}

}  // namespace

Node parse_yaml(const std::string& name, const std::string& text) {
  Problems problems;
  Converter converter(name, problems);
  try {
    const YAML::Node root = YAML::Load(text);
    if (!root.IsMap()) throw Error(Code::bad_config, "expected keys and values").at({name, 1});
    Node node = converter.resource(root);
    problems.throw_if_fatal();
    return node;
  } catch (const YAML::Exception& failure) {
    throw converter.malformed(failure, text);
  }
}

void read_yaml_routes(const std::string& name, const std::string& text, RouteFiles& files) {
  Converter converter(name, files.problems);
  Node document{.name = "routes", .location = {name}};
  try {
    for (const YAML::Node& root : YAML::LoadAll(text)) {
      if (root.IsMap() && root["apiVersion"]) {
        add_resource(converter.resource(root), document, files.problems);
        continue;
      }
      root.IsMap() ? converter.add_entries(document, root, false, 0)
                   : converter.add_items(document, root, Node::Form::setting, 0);
    }
  } catch (const YAML::Exception& failure) {
    throw converter.malformed(failure, text);
  }
  if (document.children.empty() && files.problems.fatal_count() == 0)
    throw Error(Code::bad_config, "the file is empty");

  for (Node& item : document.children) {
    if (item.name == "beans") item.name = "bean";
    make_route(item);
    if (item.name != "routeTemplate") continue;
    for (Node& child : item.children) make_route(child);
  }
  files.documents.push_back(std::move(document));
}

}  // namespace caravan
