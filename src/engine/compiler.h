#pragma once

#include <any>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>

#include "engine/definition.h"

namespace caravan {

class ErrorHandler;
class Inlet;
class Properties;
class Runtime;
struct Plan;

// What a definition builds with. Nothing here throws for a fault in the route: it is reported, and
// a harmless stand-in is returned, so that one pass finds every problem.
class Compiler {
 public:
  virtual ~Compiler() = default;

  // Problems are placed at the node being built unless they carry a location.
  virtual void report(const Error& error) = 0;
  virtual void warn(const Error& error) = 0;
  virtual void needs_java(const Error& error) = 0;
  virtual const Node& node() const = 0;
  virtual const std::string& route_id() const = 0;
  virtual const Properties& properties() const = 0;
  virtual Runtime& runtime() = 0;

  // `node` is a language such as `simple`, or holds one, as `correlationExpression` does.
  // A null node gives null.
  virtual ExpressionPtr expression(const Node* node) = 0;
  virtual ExpressionPtr predicate(const Node* node) = 0;
  // `text` in the Simple language, or in another by name.
  ExpressionPtr simple(std::string_view text) { return language("simple", text); }
  ExpressionPtr language(std::string_view name, std::string_view text);
  virtual std::shared_ptr<DataFormat> format(const Node& node) = 0;
  // `endpoint` comes from parse_uri.
  virtual StepPtr producer(const Node& endpoint) = 0;
  // Checks the scheme and options of an endpoint that will be made at run time.
  virtual void check_producer(const Node& endpoint) = 0;
  // Steps in sequence, under the route's error handling.
  virtual StepPtr steps(const Nodes& nodes) = 0;
  // The same with no error handling, as inside doTry.
  virtual StepPtr unhandled_steps(const Nodes& nodes) = 0;
  // One step in a sequence of its own, under the route's error handling.
  virtual StepPtr handled(StepPtr step) = 0;
  // Makes `steps` a place where a message can begin, which is also where it is replayed.
  virtual std::shared_ptr<Inlet> inlet(StepPtr steps) = 0;
  // Binds a nested structure, such as a `when`. False if it cannot be used.
  virtual bool bind(Definition& definition, const Node& node) = 0;

  // The bean that `reference` names ("name", "#name", "#bean:name" or "#class:java.Class") as a T,
  // which `what` describes: "an aggregation strategy". Null, and reported, if there is none.
  template <class T>
  std::shared_ptr<T> bean(std::string_view reference, std::string_view what) {
    const std::any found = any_bean(reference, true);
    if (const auto* object = std::any_cast<std::shared_ptr<T>>(&found)) return *object;
    if (found.has_value()) report_wrong_bean(reference, what);
    return nullptr;
  }
  // Empty if there is none, which is reported only if it is `required`.
  virtual std::any any_bean(std::string_view reference, bool required) = 0;

  // The one T that all routes know by `key`, made by `make` on first use. Routes that share state
  // run on the same loop, so it needs no lock. If it is a Service, it is started and stopped.
  template <class T, class Make>
  std::shared_ptr<T> shared(const std::string& key, Make make) {
    return std::static_pointer_cast<T>(shared_object(typeid(T).name() + (":" + key), [&] {
      std::shared_ptr<T> made = make();
      if constexpr (std::is_base_of_v<Service, T>) add_service(made);
      return std::shared_ptr<void>(made);
    }));
  }
  template <class T>
  std::shared_ptr<T> shared(const std::string& key) {
    return shared<T>(key, [] { return std::make_shared<T>(); });
  }
  // Starts and stops `service` with this route. Consumers are added without asking.
  virtual void add_service(std::shared_ptr<Service> service) = 0;
  // Runs `check` once all routes are built, with problems placed at the present node.
  virtual void after_load(std::function<void()> check) = 0;

  // The step being built, for deciding overlap. A producer is taken to wait, and to use its scheme
  // and path; its definition corrects that here. One that reads outside state, which an earlier
  // exchange may yet write, sets `obstacle`: "it reads from the index".
  virtual Plan& plan() = 0;

 protected:
  virtual std::shared_ptr<void> shared_object(
      const std::string& key, const std::function<std::shared_ptr<void>()>& make) = 0;

 private:
  void report_wrong_bean(std::string_view reference, std::string_view what);
};

}  // namespace caravan
