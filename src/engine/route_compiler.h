#pragma once

#include "engine/assembly.h"
#include "engine/compiler.h"

namespace caravan {

// Builds one route.
class RouteCompiler final : public Compiler {
 public:
  RouteCompiler(Assembly& assembly, Route& route, const Node& node);

  // `handler` and `clauses` are the error handling that the route inherits.
  void build_route(const Node* handler, Nodes clauses);
  // Makes the route one that sends to `endpoint`, for use at run time.
  void build_sender(const Node& endpoint);

  void report(const Error& error) override;
  void warn(const Error& error) override;
  void needs_java(const Error& error) override;
  const Node& node() const override { return *node_; }
  const std::string& route_id() const override { return route_.id; }
  const Properties& properties() const override { return assembly_.properties; }
  Runtime& runtime() override { return assembly_.runtime; }

  ExpressionPtr expression(const Node* node) override { return build_expression(node, false); }
  ExpressionPtr predicate(const Node* node) override { return build_expression(node, true); }
  std::shared_ptr<DataFormat> format(const Node& node) override;
  StepPtr producer(const Node& endpoint) override;
  void check_producer(const Node& endpoint) override;
  StepPtr steps(const Nodes& nodes) override;
  StepPtr unhandled_steps(const Nodes& nodes) override;
  StepPtr handled(StepPtr step) override;
  std::shared_ptr<Inlet> inlet(StepPtr steps) override;
  bool bind(Definition& definition, const Node& node) override;
  std::any any_bean(std::string_view reference, bool required) override;
  void add_service(std::shared_ptr<Service> service) override;
  void after_load(std::function<void()> check) override;
  Plan& plan() override { return *plan_; }

 private:
  // Sets a member for a scope.
  template <class T>
  class Scoped {
   public:
    Scoped(T& place, std::type_identity_t<T> value)
        : place_(place), outer_(std::exchange(place, std::move(value))) {}
    Scoped(const Scoped&) = delete;
    Scoped& operator=(const Scoped&) = delete;
    ~Scoped() { place_ = std::move(outer_); }

   private:
    T& place_;
    T outer_;
  };

  std::shared_ptr<void> shared_object(const std::string& key,
                                      const std::function<std::shared_ptr<void>()>& make) override;

  bool bind(Definition& definition, const Node& node, Option::Side side, const Node* defaults);
  // Calls `build` with `node` as the present one, and reports what it throws.
  void within(const Node& node, const std::function<void()>& build);
  void report_unknown(std::string_view kind, const Node& node,
                      const std::vector<std::string>& known);
  bool is_language(std::string_view name) const;
  ExpressionPtr build_expression(const Node* node, bool as_predicate);
  StepPtr build_step(const Node& node);
  std::any build_bean(const Node& declaration, std::string_view name);
  // Calls `build` with the endpoint's definition, if it has a usable one.
  void with_endpoint(const Node& endpoint, Option::Side side,
                     const std::function<void(EndpointDefinition&)>& build);
  void build_source(const Node& from);

  Assembly& assembly_;
  Route& route_;
  const Node* node_;
  Plan* plan_;
  std::shared_ptr<const ErrorHandler> handler_;
  std::string endpoint_;  // That which the step being built sends to.
};

}  // namespace caravan
