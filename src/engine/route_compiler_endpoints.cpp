// From an endpoint's URI to its producer or consumer.

#include <algorithm>

#include "base/error.h"
#include "engine/error_handler.h"
#include "engine/route_compiler.h"
#include "engine/runtime.h"
#include "engine/user_component.h"
#include "model/uri.h"

namespace caravan {
namespace {

struct FromDefinition final : Definition {
  void describe(OptionTable& table) override {
    table.add("uri", uri, "The endpoint.").required().shorthand();
    table.add("parameters", parameters, "Its options, as an alternative to the URI's query.");
  }
  const Node* uri = nullptr;
  const Node* parameters = nullptr;
};

bool is_stubbed(const Settings& settings, const std::string& scheme) {
  constexpr std::string_view local[] = {"bean", "cron", "scheduler", "direct", "file", "log",
                                        "mock", "ref",  "seda",      "stream", "stub", "timer"};
  return std::ranges::any_of(settings.stubs, [&](const std::string& stub) {
    return stub == scheme || (stub == "all" && std::ranges::find(local, scheme) == std::end(local));
  });
}

}  // namespace

void RouteCompiler::with_endpoint(const Node& endpoint, Option::Side side,
                                  const std::function<void(EndpointDefinition&)>& build) {
  if (endpoint.name == "ref") {
    const auto named = bean<Node>(endpoint.text, "an endpoint");
    const std::string uri = named ? named->text_of("uri") : "";
    if (named && !uri.starts_with("ref:"))
      with_endpoint(parse_uri(uri, named->location), side, build);
    return;
  }
  if (endpoint.name != "stub" && is_stubbed(runtime().settings(), endpoint.name)) {
    return with_endpoint({"stub", endpoint.name + ":" + endpoint.text, endpoint.location}, side,
                         build);
  }

  ComponentSettings component{endpoint.name};
  std::unique_ptr<EndpointDefinition> definition;
  const std::any configured = any_bean(endpoint.name, false);
  if (const auto* own = std::any_cast<std::shared_ptr<Component>>(&configured)) {
    definition = user_endpoint(*own);
  } else {
    if (const auto* bean = std::any_cast<std::shared_ptr<ComponentSettings>>(&configured))
      component = **bean;
    definition = assembly_.catalog.components.make(component.scheme);
  }
  if (!definition)
    return report_unknown("component", endpoint, assembly_.catalog.components.names());

  const std::string prefix = "camel.component." + endpoint.name + ".";
  for (const auto& [key, value] : properties().all()) {
    if (!key.starts_with(prefix)) continue;
    component.settings.children.push_back({camel_case(key.substr(prefix.size())),
                                           properties().resolve(value),
                                           {.file = "property " + key}});
  }
  if (bind(*definition, endpoint, side, &component.settings))
    within(endpoint, [&] { build(*definition); });
}

StepPtr RouteCompiler::producer(const Node& endpoint) {
  const std::string shown = display_uri(endpoint);
  endpoint_ = shown;
  plan_->waits = true;
  plan_->uses.push_back(endpoint_);
  StepPtr built;
  with_endpoint(endpoint, Option::Side::producer, [&](EndpointDefinition& definition) {
    const size_t faults = assembly_.problems.fatal_count();
    built = definition.producer(*this);
    if (!built && faults == assembly_.problems.fatal_count()) {
      throw error(Code::bad_config, "{} can be used only in `from`", endpoint.name);
    }
  });
  endpoint_ = shown;  // The producer may have used it up on a handled() step of its own.
  return built;
}

void RouteCompiler::check_producer(const Node& endpoint) {
  endpoint_ = display_uri(endpoint);
  if (!endpoint.name.empty())
    with_endpoint(endpoint, Option::Side::producer, [](EndpointDefinition&) {});
}

void RouteCompiler::build_source(const Node& from) {
  FromDefinition options;
  if (!bind(options, from) || options.uri->unresolved) return;
  within(from, [&] {
    const Node endpoint = parse_uri(options.uri->text, options.uri->location, options.parameters);
    route_.source = display_uri(endpoint);
    with_endpoint(endpoint, Option::Side::consumer, [&](EndpointDefinition& definition) {
      const size_t faults = assembly_.problems.fatal_count();
      route_.consumer = definition.consumer(*this);
      if (!route_.consumer && faults == assembly_.problems.fatal_count()) {
        throw error(Code::bad_config, "{} cannot be used in `from`", endpoint.name);
      }
    });
  });
  // A consumer that other routes call names itself here.
  if (!route_.plan.calls.empty())
    assembly_.callees[std::exchange(route_.plan.calls, "")] = &route_.plan;
}

void RouteCompiler::build_sender(const Node& endpoint) {
  route_.steps = producer(endpoint);
  route_.inlet = inlet(handled(route_.steps));
}

}  // namespace caravan
