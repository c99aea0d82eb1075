#include "dsl/resources.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "dsl/expansion.h"

namespace caravan {
namespace {

const Node& part(const Node& parent, std::string_view name) {
  const Node* found = parent.find(name);
  if (found == nullptr)
    throw error(Code::bad_config, "'{}' is missing here", name).at(parent.location);
  return *found;
}

// One end or step of a Pipe: a URI or a reference, with properties.
Node endpoint_of(const Node& element, const char* direction) {
  Node endpoint = make_step(direction, element.location);
  const Node* ref = element.find("ref");
  const std::string kind = ref != nullptr ? ref->text_of("kind") : "";
  const char* scheme = kind == "Kamelet"      ? "kamelet:"
                       : kind == "KafkaTopic" ? "kafka:"
                                              : "knative:";
  endpoint.add("uri", ref != nullptr ? scheme + ref->text_of("name") : part(element, "uri").text);
  if (const Node* properties = element.find("properties"))
    endpoint.add("parameters").children = properties->children;
  if (element.find("dataTypes") != nullptr)
    throw Error(Code::bad_config, "a Pipe's dataTypes are not supported").at(element.location);
  return endpoint;
}

Node pipe_route(const Node& resource) {
  const Node& spec = part(resource, "spec");
  if (const Node* handler = spec.find("errorHandler"))
    throw Error(Code::bad_config, "a Pipe's errorHandler is not supported").at(handler->location);
  Node route{.name = "route", .location = spec.location};
  route.add("id", part(resource, "metadata").text_of("name"));
  route.children.emplace_back(endpoint_of(part(spec, "source"), "from")).form = Node::Form::setting;
  for (const Node& step : spec.children) {
    if (step.name == "steps") route.children.push_back(endpoint_of(step, "to"));
  }
  route.children.push_back(endpoint_of(part(spec, "sink"), "to"));
  return route;
}

Node kamelet_template(const Node& resource) {
  const Node& spec = part(resource, "spec");
  Node result = part(spec, spec.find("flow") != nullptr ? "flow" : "template");
  result.name = "routeTemplate";
  std::erase_if(result.children, [](const Node& child) { return child.name == "id"; });
  result.add("id", part(resource, "metadata").text_of("name"));
  const Node* definition = spec.find("definition");
  const Node* properties = definition != nullptr ? definition->find("properties") : nullptr;
  for (const Node& property : properties != nullptr ? properties->children : std::vector<Node>()) {
    Node& parameter = result.add("parameters");
    parameter.add("name", property.name);
    if (const Node* fallback = property.find("default"))
      parameter.add("defaultValue", fallback->text);
    const bool required = std::ranges::any_of(definition->children, [&](const Node& entry) {
      return entry.name == "required" && entry.text == property.name;
    });
    parameter.add("required", required ? "true" : "false");
  }
  return result;
}

}  // namespace

void add_resource(const Node& resource, Node& document, Problems& problems) {
  const std::string kind = resource.text_of("kind");
  if (kind == "Pipe" || kind == "KameletBinding") {
    document.children.push_back(pipe_route(resource));
  } else if (kind == "Kamelet") {
    document.children.push_back(kamelet_template(resource));
  } else if (kind == "Integration") {
    for (const Node& item : part(resource, "spec").children) {
      if (item.name == "flows")
        document.children.insert(document.children.end(), item.children.begin(),
                                 item.children.end());
      if (item.name == "sources")
        problems.error(Error(Code::bad_config, "an Integration's sources are not read")
                           .hint("use `flows`")
                           .at(item.location));
    }
  } else {
    problems.error(
        error(Code::bad_config, "a {} holds no routes", printable(kind)).at(resource.location));
  }
}

}  // namespace caravan
