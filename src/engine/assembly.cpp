#include "engine/assembly.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "engine/route_compiler.h"
#include "engine/runtime.h"

namespace caravan {
namespace {

// What a document holds besides routes.
struct Preamble {
  const Node* handler = nullptr;
  Nodes clauses;
};

void declare(Assembly& assembly, const Node& node, const std::string& name, Assembly::Bean bean) {
  if (name.empty()) {
    assembly.problems.error(
        error(Code::bad_config, "{} needs a name or id", node.name).at(node.location));
    return;
  }
  // A program's own bean of that name stays, and so stands in for a Java one.
  const auto [place, added] = assembly.beans.emplace(name, std::move(bean));
  if (!added && place->second.declaration) {
    assembly.problems.error(
        error(Code::bad_config, "the bean '{}' is declared twice", printable(name))
            .at(node.location));
  }
}

void declare_node(Assembly& assembly, const Node& node) {
  declare(assembly, node, node.text_of("id"), {std::make_shared<Node>(node)});
}

Preamble read_preamble(Assembly& assembly, const Node& document) {
  Preamble preamble;
  for (const Node& item : document.children) {
    if (item.name == "bean") {
      declare(assembly, item, item.text_of("name"), {.declaration = std::make_shared<Node>(item)});
    } else if (item.name == "onException") {
      preamble.clauses.push_back(&item);
    } else if (item.name == "errorHandler") {
      // One with an id waits to be referred to.
      if (item.find("id") != nullptr) declare_node(assembly, item);
      if (item.find("id") == nullptr || item.find("type") == nullptr) preamble.handler = &item;
    } else if (item.name == "endpoint" || item.name == "redeliveryPolicyProfile") {
      declare_node(assembly, item);
    } else if (item.name == "dataFormats") {
      for (const Node& format : item.children) declare_node(assembly, format);
    } else if (item.name != "route") {
      const std::vector<std::string> known = {
          "route",       "from", "beans",         "errorHandler",   "onException",
          "dataFormats", "rest", "routeTemplate", "templatedRoute", "routeConfiguration",
          "onCompletion"};
      const std::string near = suggest(item.name, known);
      assembly.problems.error(
          error(Code::bad_config, "a route file cannot hold '{}'", printable(item.name, 60))
              .hint(near.empty() ? "it can hold " + join(known, ", ") : near)
              .at(item.location));
    }
  }
  return preamble;
}

void add_route(Assembly& assembly, const Node& node, const Preamble& preamble, size_t number) {
  std::string id = node.text_of("id");
  if (id.empty()) id = fmt::format("route{}", number);
  if (std::ranges::find(assembly.routes, id, &Route::id) != assembly.routes.end()) {
    assembly.problems.error(
        error(Code::bad_config, "another route has the id '{}'", printable(id)).at(node.location));
  }
  Route& route = assembly.routes.emplace_back(Route{.id = id});
  RouteCompiler(assembly, route, node).build_route(preamble.handler, preamble.clauses);
}

void note_obstacles(const Route& route, Problems& problems) {
  if (!route.consumer || route.consumer->origin() == Consumer::Origin::routes) return;
  const Overlap& overlap = *route.plan.overlap;
  if (overlap.allowed()) return;
  problems.add(Problem::Kind::note,
               error(Code::bad_config, "route {} takes one message at a time, because {}", route.id,
                     overlap.obstacle)
                   .at(overlap.location));
}

}  // namespace

void Assembly::load(std::vector<Node> documents, bool checking) {
  const bool stubs_all = runtime.stubs_all();
  const bool lenient = checking && stubs_all;
  std::vector<Preamble> preambles;
  for (Node& document : documents) {
    properties.resolve(document, lenient ? nullptr : &problems);
    preambles.push_back(read_preamble(*this, document));
  }

  const Node nowhere;
  RouteCompiler fixtures(*this, routes.emplace_back(Route{.id = "(caravan)"}), nowhere);
  for (const auto make : catalog.fixtures) make(fixtures);

  size_t unnamed = 0;
  for (size_t i = 0; i < documents.size(); ++i) {
    for (const Node& item : documents[i].children) {
      if (item.name == "route")
        add_route(*this, item, preambles[i], item.find("id") != nullptr ? 0 : ++unnamed);
    }
  }
  // With every connection stubbed, a bean that no step uses can only have configured one.
  if (!stubs_all) {
    for (const auto& entry : beans) fixtures.any_bean(entry.first, false);
  }
  for (const auto& check : std::exchange(checks, {})) check();
  for (const Route& route : routes) {
    decide_overlap(route.plan, callees);
    note_obstacles(route, problems);
  }
}

}  // namespace caravan
