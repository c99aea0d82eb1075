// The REST DSL: each verb becomes a route from platform-http:.

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "dsl/expansion.h"

namespace caravan {
namespace {

bool among(std::string_view name, std::string_view names) {
  const auto words = split(names, ' ');
  return std::ranges::find(words, name) != words.end();
}

constexpr std::string_view verbs = "get post put delete patch head";
// These only describe the service, for OpenAPI.
constexpr std::string_view descriptive =
    "id description note tag apiDocs apiContextPath apiContextRouteId apiComponent apiProperty "
    "apiVendorExtension "
    "apiHost deprecated responseMessage type outType component inlineRoutes scheme "
    "hostNameResolver dataFormatProperty "
    "skipBindingOnErrorCode streamCache producerComponent";
constexpr std::string_view inherited = "consumes produces bindingMode";

// A verb's setting, or else its service's, or else the configuration's.
struct Scopes {
  std::string find(std::string_view name) const {
    for (const Node* scope : {verb, service, configuration}) {
      if (const Node* found = scope->find(name)) return found->text;
    }
    return "";
  }
  const Node* verb;
  const Node* service;
  const Node* configuration;
};

void refuse_others(const Node& node, std::string_view known, Problems& problems) {
  for (const Node& child : node.children) {
    if (among(child.name, known) || among(child.name, descriptive) || among(child.name, inherited))
      continue;
    problems.error(
        error(Code::bad_config, "{} has no option '{}'", node.name, printable(child.name))
            .hint(fmt::format("it has {} {}", known, inherited))
            .at(child.location));
  }
}

Node when(const Location& location, std::string condition, Node step) {
  Node filter = make_step("filter", location);
  filter.add("simple", std::move(condition));
  filter.children.push_back(std::move(step));
  return filter;
}

Node with_json(const char* direction, const Location& location) {
  Node step = make_step(direction, location);
  step.add("json");
  return when(location, "${body} != null", std::move(step));
}

Node route_for(const Scopes& scopes, Problems& problems) {
  const Node& verb = *scopes.verb;
  refuse_others(verb, "path uri to toD route routeId param disabled", problems);
  Node route{.name = "route", .location = verb.location};
  if (const Node* id = verb.find("routeId")) route.add("id", id->text);
  if (verb.text_of("disabled") == "true") route.add("autoStartup", "false");

  const std::string mode = scopes.find("bindingMode");
  const bool binds = mode == "json" || mode == "auto";
  if (!binds && !mode.empty() && mode != "off") {
    problems.error(
        error(Code::bad_config, "bindingMode can be off, json or auto, not '{}'", printable(mode))
            .at(verb.location));
  }
  Node& from = route.add("from");
  from.add("uri", "platform-http");
  Node& parameters = from.add("parameters");
  parameters.add("path", fmt::format("/{}/{}/{}{}", scopes.configuration->text_of("contextPath"),
                                     scopes.service->text_of("path"), verb.text_of("path"),
                                     verb.text_of("uri")));
  parameters.add("httpMethodRestrict", verb.name);
  for (const char* name : {"host", "port", "consumes", "produces"}) {
    if (!scopes.find(name).empty()) parameters.add(name, scopes.find(name));
  }
  if (binds && scopes.find("produces").empty()) parameters.add("produces", "application/json");

  for (const Node& parameter : verb.children) {
    if (parameter.name != "param" || parameter.find("defaultValue") == nullptr) continue;
    Node set = make_step("setHeader", parameter.location);
    set.add("name", parameter.text_of("name"));
    set.add("constant", parameter.text_of("defaultValue"));
    route.children.push_back(when(
        parameter.location, "${header." + parameter.text_of("name") + "} == null", std::move(set)));
  }
  if (binds) route.children.push_back(with_json("unmarshal", verb.location));
  for (const Node& child : verb.children) {
    if (child.name == "to" || child.name == "toD")
      route.children.emplace_back(child).form = Node::Form::step;
    if (child.name == "route")
      route.children.insert(route.children.end(), child.children.begin(), child.children.end());
  }
  if (binds) route.children.push_back(with_json("marshal", verb.location));
  return route;
}

}  // namespace

void expand_rest(std::vector<Node>& documents, Problems& problems) {
  Node configuration{.name = "restConfiguration"};
  for (const Node& found : take_all(documents, "restConfiguration")) {
    refuse_others(found, "host port contextPath", problems);
    configuration.children.insert(configuration.children.end(), found.children.begin(),
                                  found.children.end());
  }
  for (Node& document : documents) {
    std::vector<Node> routes;
    std::erase_if(document.children, [&](const Node& service) {
      if (service.name != "rest") return false;
      refuse_others(service, "path " + std::string(verbs), problems);
      for (const Node& verb : service.children) {
        if (among(verb.name, verbs))
          routes.push_back(route_for({&verb, &service, &configuration}, problems));
      }
      return true;
    });
    std::ranges::move(routes, std::back_inserter(document.children));
  }
}

}  // namespace caravan
