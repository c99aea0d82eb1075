#pragma once

#include <chrono>
#include <concepts>
#include <functional>
#include <initializer_list>
#include <memory>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "caravan/registry.h"

// Routes in C++, spelled as in Camel's Java DSL. They become the same model as route files do, so
// they have the same options and checks, and a fault is reported with its C++ file and line.
//
//   from("file:orders")
//       .split(tokenize("\n")).streaming()
//           .unmarshal("json")
//           .filter(simple("${body[amount]} > 100"))
//               .to("jms:large");
namespace caravan {

struct Node;

// Options by their names in route files.
using Options = std::vector<std::pair<std::string, Value>>;

// An expression or condition: text in one of the languages, or a function.
class Formula {
 public:
  Formula(std::string language, Options options)
      : language_(std::move(language)), options_(std::move(options)) {}
  template <std::invocable<const Exchange&> Function>
  Formula(Function function)
      : native_(make_expression(std::move(function))) {}  // NOLINT(google-explicit-constructor)

  // The same with another of its language's options.
  Formula with(std::string option, Value value) const;

 private:
  friend class Steps;
  std::string language_;
  Options options_;
  std::shared_ptr<Expression> native_;
};

Formula simple(std::string text);
Formula constant(Value value);
Formula body();
Formula header(std::string name);
Formula exchange_property(std::string name);
Formula variable(std::string name);
Formula tokenize(std::string token);
Formula jsonpath(std::string path);

// The steps of a route, or of an onException, as they are added. A step that holds steps stays open
// until end(), or the end of the route.
class Steps {
 public:
  using Here = std::source_location;
  using Milliseconds = std::chrono::milliseconds;
  struct Draft;

  Steps(std::shared_ptr<Draft> draft, Node& root);

  // Any step or option by its name in route files. An option goes to the step added last.
  Steps& add(std::string step, const Options& options = {}, Here here = Here::current());
  Steps& open(std::string step, const Options& options = {}, Here here = Here::current());
  Steps& option(std::string name, const Value& value);
  Steps& option(std::string name, const Formula& formula);
  Steps& expression(const Formula& formula);
  Steps& end();

  Steps& route_id(std::string id);
  Steps& to(std::string uri, Here here = Here::current());
  Steps& to_dynamic(std::string uri, Here here = Here::current());
  Steps& wire_tap(std::string uri, Here here = Here::current());
  Steps& log(std::string message, Here here = Here::current());
  Steps& process(std::function<void(Exchange&)> function, Here here = Here::current());
  Steps& bean(std::string name, Here here = Here::current());
  Steps& set_body(const Formula& value, Here here = Here::current());
  Steps& transform(const Formula& value, Here here = Here::current()) {
    return set_body(value, here);
  }
  Steps& set_header(std::string name, const Formula& value, Here here = Here::current());
  Steps& set_property(std::string name, const Formula& value, Here here = Here::current());
  Steps& set_variable(std::string name, const Formula& value, Here here = Here::current());
  Steps& remove_header(std::string name, Here here = Here::current());
  Steps& remove_headers(std::string pattern, Here here = Here::current());
  Steps& remove_property(std::string name, Here here = Here::current());
  Steps& remove_variable(std::string name, Here here = Here::current());
  Steps& convert_body_to(std::string type, Here here = Here::current());
  Steps& marshal(std::string format, const Options& options = {}, Here here = Here::current());
  Steps& unmarshal(std::string format, const Options& options = {}, Here here = Here::current());
  Steps& delay(Milliseconds length, Here here = Here::current());
  Steps& stop(Here here = Here::current());
  Steps& throw_exception(std::string java_class, std::string message, Here here = Here::current());

  Steps& filter(const Formula& condition, Here here = Here::current());
  Steps& choice(Here here = Here::current());
  Steps& when(const Formula& condition, Here here = Here::current());
  Steps& otherwise(Here here = Here::current());
  Steps& multicast(Here here = Here::current());
  Steps& pipeline(Here here = Here::current());
  Steps& step(std::string id, Here here = Here::current());
  Steps& idempotent_consumer(const Formula& id, Here here = Here::current());
  Steps& do_try(Here here = Here::current());
  Steps& do_catch(std::string java_class, Here here = Here::current());
  Steps& do_finally(Here here = Here::current());

  Steps& split(const Formula& parts, Here here = Here::current());
  Steps& streaming() { return option("streaming", true); }
  Steps& parallel_processing() { return option("parallelProcessing", true); }
  Steps& stop_on_exception() { return option("stopOnException", true); }

  // `strategy` is a bean's name, or "#class:" and the name of a stock strategy.
  Steps& aggregate(const Formula& key, std::string strategy, Here here = Here::current());
  Steps& aggregate(const Formula& key, std::shared_ptr<AggregationStrategy> strategy,
                   Here here = Here::current());
  Steps& completion_size(int messages) { return option("completionSize", messages); }
  Steps& completion_timeout(Milliseconds quiet) {
    return option("completionTimeout", quiet.count());
  }
  Steps& completion_interval(Milliseconds period) {
    return option("completionInterval", period.count());
  }
  Steps& completion_predicate(const Formula& holds) { return option("completionPredicate", holds); }
  Steps& force_completion_on_stop() { return option("forceCompletionOnStop", true); }

  // For on_exception and error handlers.
  Steps& handled(bool is = true) { return option("handled", constant(is)); }
  Steps& continued(bool is = true) { return option("continued", constant(is)); }
  Steps& on_when(const Formula& condition) { return option("onWhen", condition); }
  Steps& use_original_message() { return option("useOriginalMessage", true); }
  Steps& maximum_redeliveries(int count) { return redelivery("maximumRedeliveries", count); }
  Steps& redelivery_delay(Milliseconds wait) { return redelivery("redeliveryDelay", wait.count()); }
  Steps& redelivery(std::string name, const Value& value);

 private:
  Steps& open_branch(std::string branch, std::string_view owner, Here here);
  void write(Node& parent, const Formula& formula);

  std::shared_ptr<Draft> draft_;
  std::vector<Node*> open_;
  Node* last_;
};

// Derive from this and override configure(), as in Java, or pass Context::add_routes a function.
class RouteBuilder {
 public:
  using Here = std::source_location;

  RouteBuilder();
  virtual ~RouteBuilder();
  virtual void configure() {}

  Steps from(std::string uri, Here here = Here::current());
  // These apply to all the routes of this builder.
  Steps on_exception(std::string java_class, Here here = Here::current());
  Steps dead_letter_channel(std::string uri, Here here = Here::current());
  Steps default_error_handler(Here here = Here::current());

 private:
  friend class Context;
  void hand_over(Node& document, Registry& registry);

  std::shared_ptr<Steps::Draft> draft_;
};

}  // namespace caravan
