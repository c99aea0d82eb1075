// Steps, expressions and formats. Endpoints and beans have files of their own.

#include "engine/route_compiler.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "engine/error_definitions.h"
#include "engine/error_handler.h"
#include "engine/expressions.h"
#include "engine/jvm_only.h"
#include "engine/pipeline.h"

namespace caravan {
namespace {

struct RouteDefinition final : Definition {
  void describe(OptionTable& table) override {
    table.add("from", from, "The endpoint that messages come from.").required();
    table.add("autoStartup", starts, "Whether the source runs.");
    table.add("errorHandler", handler, "Replaces the file's error handler.");
    table.add("errorHandlerRef", handler_ref, "The same, by name.");
    table.add("onException", clauses, "Tried before the file's own.");
    table.steps(steps, "What happens to each message.");
    table.ignore(
        "group startupOrder streamCache streamCaching trace messageHistory shutdownRoute "
        "shutdownRunningTask nodePrefixId routeProperty inputType outputType");
    table.needs_java("routePolicy routePolicyRef");
  }

  const Node* from = nullptr;
  const Node* handler = nullptr;
  const Node* handler_ref = nullptr;
  bool starts = true;
  Nodes clauses;
  Nodes steps;
};

struct Holder final : Definition {
  void describe(OptionTable& table) override { table.expression(expression, "In any language."); }
  const Node* expression = nullptr;
};

}  // namespace

ExpressionPtr Compiler::language(std::string_view name, std::string_view text) {
  Node written{.name = std::string(name), .location = node().location};
  written.add("expression", std::string(text)).unresolved =
      text.find("{{") != std::string_view::npos && node().unresolved;
  return expression(&written);
}

RouteCompiler::RouteCompiler(Assembly& assembly, Route& route, const Node& node)
    : assembly_(assembly),
      route_(route),
      node_(&node),
      plan_(&route.plan),
      handler_(std::make_shared<ErrorHandler>(route.id)) {
  route.plan.name = route.id;
  route.plan.location = node.location;
}

void RouteCompiler::build_route(const Node* handler, Nodes clauses) {
  RouteDefinition definition;
  bind(definition, *node_);
  route_.starts = definition.starts;

  Node by_name;
  if (definition.handler != nullptr) handler = definition.handler;
  if (definition.handler_ref != nullptr) {
    by_name.location = definition.handler_ref->location;
    by_name.add("refErrorHandler", definition.handler_ref->text);
    handler = &by_name;
  }
  clauses.insert(clauses.begin(), definition.clauses.begin(), definition.clauses.end());
  {
    Plan& handling = plan_->add("errorHandler", node_->location);
    handling.detached = true;
    const Scoped plan(plan_, &handling);
    handler_ = build_error_handler(*this, handler, clauses);
  }

  route_.steps = steps(definition.steps);
  route_.inlet = inlet(route_.steps);
  if (definition.from != nullptr) build_source(*definition.from);
  if (definition.steps.empty() && definition.from != nullptr) {
    report(Error(Code::bad_config, "the route has no steps")
               .hint("in YAML, `steps` goes inside `from`"));
  }
}

void RouteCompiler::report(const Error& error) {
  assembly_.problems.error(error.at(node_->location));
}

void RouteCompiler::warn(const Error& error) { assembly_.problems.warn(error.at(node_->location)); }

void RouteCompiler::needs_java(const Error& error) {
  assembly_.problems.add(Problem::Kind::needs_java, error.at(node_->location));
}

void RouteCompiler::within(const Node& node, const std::function<void()>& build) {
  const Scoped present(node_, &node);
  try {
    build();
  } catch (...) {
    report(Error::current());
  }
}

void RouteCompiler::report_unknown(std::string_view kind, const Node& node,
                                   const std::vector<std::string>& known) {
  if (is_jvm_only(kind, node.name)) {
    needs_java(error(Code::bad_config, "the {} '{}' runs only on a JVM", kind, node.name)
                   .hint("register a native bean in its place, through the C++ library")
                   .at(node.location));
    return;
  }
  std::string hint = suggest(node.name, known);
  if (hint.empty()) hint = fmt::format("the {}s are {}", kind, join(known, ", "));
  if (kind == "component")
    hint += fmt::format("; --stub {} puts a stand-in there", printable(node.name));
  report(error(Code::bad_config, "there is no {} '{}'", kind, printable(node.name, 60))
             .hint(hint)
             .at(node.location));
}

bool RouteCompiler::is_language(std::string_view name) const {
  return assembly_.catalog.languages.has(name) || is_camel_language(name);
}

bool RouteCompiler::bind(Definition& definition, const Node& node) {
  return bind(definition, node, Option::Side::both, nullptr);
}

bool RouteCompiler::bind(Definition& definition, const Node& node, Option::Side side,
                         const Node* defaults) {
  OptionTable table;
  definition.describe(table);
  if (side == Option::Side::both) {
    table.ignore("id description note disabled customId executorServiceRef");
  } else {
    table.ignore("lazyStartProducer synchronous bridgeErrorHandler autowiredEnabled");
    table.needs_java("exceptionHandler");
  }
  const auto names_language = [this](std::string_view name) { return is_language(name); };
  return table.bind(node, {node.name, side, names_language, defaults}, assembly_.problems);
}

ExpressionPtr RouteCompiler::build_expression(const Node* node, bool as_predicate) {
  if (node == nullptr) return nullptr;
  ExpressionPtr built;
  const Node* text = node->find("expression");
  if (!is_language(node->name)) {
    Holder holder;
    if (bind(holder, *node)) built = build_expression(holder.expression, as_predicate);
  } else if (const auto definition = assembly_.catalog.languages.make(node->name)) {
    if (bind(*definition, *node) && !node->unresolved && (text == nullptr || !text->unresolved)) {
      within(*node, [&] {
        built = as_predicate ? definition->predicate(*this) : definition->expression(*this);
      });
    }
  } else {
    report_unknown("language", *node, assembly_.catalog.languages.names());
  }
  return built ? built : constant_expression({});
}

std::shared_ptr<DataFormat> RouteCompiler::format(const Node& node) {
  std::shared_ptr<DataFormat> built;
  if (const auto definition = assembly_.catalog.formats.make(node.name)) {
    if (bind(*definition, node)) within(node, [&] { built = definition->build(*this); });
  } else {
    report_unknown("format", node, assembly_.catalog.formats.names());
  }
  return built;
}

StepPtr RouteCompiler::build_step(const Node& node) {
  const Scoped plan(plan_, &plan_->add(node.name, node.location));
  const auto definition = assembly_.catalog.steps.make(node.name);
  StepPtr built;
  if (!definition) {
    report_unknown("step", node, assembly_.catalog.steps.names());
  } else if (bind(*definition, node)) {
    within(node, [&] { built = definition->build(*this); });
  }
  if (built || !plan_->children.empty()) return built;

  // The steps inside a faulty one may have faults of their own.
  const std::function<void(const Node&)> look_inside = [&](const Node& outer) {
    for (const Node& child : outer.children) {
      const bool is_step =
          child.form == Node::Form::step ||
          (child.form == Node::Form::element && assembly_.catalog.steps.has(child.name));
      is_step ? void(build_step(child)) : look_inside(child);
    }
  };
  look_inside(node);
  return nullptr;
}

StepPtr RouteCompiler::steps(const Nodes& nodes) {
  auto pipeline = std::make_shared<Pipeline>(handler_);
  const Scoped plan(plan_, &plan_->add("steps", node_->location));
  for (const Node* node : nodes) {
    if (equals_ignoring_case(node->text_of("disabled"), "true")) continue;
    const Scoped endpoint(endpoint_, "");
    if (StepPtr step = build_step(*node)) pipeline->add(std::move(step), node->location, endpoint_);
  }
  return pipeline;
}

StepPtr RouteCompiler::unhandled_steps(const Nodes& nodes) {
  const Scoped handler(handler_, nullptr);
  return steps(nodes);
}

StepPtr RouteCompiler::handled(StepPtr step) {
  auto pipeline = std::make_shared<Pipeline>(handler_);
  if (step) pipeline->add(std::move(step), node_->location, std::exchange(endpoint_, ""));
  return pipeline;
}

std::shared_ptr<Inlet> RouteCompiler::inlet(StepPtr steps) {
  if (!plan_->overlap) plan_->overlap = std::make_shared<Overlap>();
  std::string name = route_.id;
  if (plan_ != &route_.plan) {
    const std::string id = node_->text_of("id");
    // Numbered within its kind, so that adding another kind of step does not rename it.
    name += "/" + (id.empty() ? node_->name : id);
    const auto alike = [&](const auto& inlet) { return inlet->name().starts_with(name); };
    if (id.empty()) name += std::to_string(std::ranges::count_if(route_.inlets, alike) + 1);
  }
  return route_.inlets.emplace_back(std::make_shared<Inlet>(runtime(), route_.id, std::move(name),
                                                            std::move(steps), plan_->overlap));
}

void RouteCompiler::add_service(std::shared_ptr<Service> service) {
  route_.services.push_back(std::move(service));
}

void RouteCompiler::after_load(std::function<void()> check) {
  assembly_.checks.emplace_back(
      [&problems = assembly_.problems, location = node_->location, check = std::move(check)] {
        try {
          check();
        } catch (const Error& error) {
          problems.error(error.at(location));
        }
      });
}

std::shared_ptr<void> RouteCompiler::shared_object(
    const std::string& key, const std::function<std::shared_ptr<void>()>& make) {
  auto found = assembly_.shared.find(key);
  if (found == assembly_.shared.end())
    found = assembly_.shared.emplace(key, Assembly::Shared{make(), &route_}).first;
  found->second.owner->shares_state = true;
  Route& theirs = found->second.owner->group();
  // Ours joins theirs, so that routes already running keep their loop.
  if (&theirs != &route_.group()) route_.group().joined = &theirs;
  return found->second.object;
}

}  // namespace caravan
