#include "caravan/route_builder.h"

#include <atomic>
#include <deque>

#include "base/error.h"
#include "model/node.h"

namespace caravan {

struct Steps::Draft {
  Node& add_item(std::string name, Here here) {
    return items.emplace_back(Node{.name = std::move(name), .location = locate(here)});
  }

  // Gives an object a name that the model can refer to.
  template <class T>
  std::string name(std::shared_ptr<T> object) {
    std::string made = fmt::format("native-{}", ++named);
    bindings.emplace_back(
        [made, object = std::move(object)](Registry& registry) { registry.bind<T>(made, object); });
    return made;
  }

  static Location locate(Here here) { return {here.file_name(), static_cast<int>(here.line())}; }

  static inline std::atomic<int> named = 0;
  std::deque<Node> items;
  std::vector<std::function<void(Registry&)>> bindings;
};

namespace {

void add_options(Node& node, const Options& options) {
  for (const auto& [name, value] : options) node.add(name, value.to_string());
}

Formula written(const char* language, std::string text) {
  return {language, {{"expression", std::move(text)}}};
}

}  // namespace

Formula Formula::with(std::string option, Value value) const {
  Formula copy = *this;
  copy.options_.emplace_back(std::move(option), std::move(value));
  return copy;
}

Formula simple(std::string text) { return written("simple", std::move(text)); }
Formula body() { return simple("${body}"); }
Formula header(std::string name) { return written("header", std::move(name)); }
Formula exchange_property(std::string name) { return written("exchangeProperty", std::move(name)); }
Formula variable(std::string name) { return written("variable", std::move(name)); }
Formula jsonpath(std::string path) { return written("jsonpath", std::move(path)); }
Formula tokenize(std::string token) { return {"tokenize", {{"token", std::move(token)}}}; }

Formula constant(Value value) {
  // Text may hold placeholders; any other value keeps its kind.
  if (value.is_text()) return written("constant", value.to_string()).with("trim", false);
  return [value = std::move(value)](const Exchange&) { return value; };
}

Steps::Steps(std::shared_ptr<Draft> draft, Node& root)
    : draft_(std::move(draft)), open_{&root}, last_(&root) {}

Steps& Steps::add(std::string step, const Options& options, Here here) {
  last_ = &open_.back()->children.emplace_back(
      Node{.name = std::move(step), .location = Draft::locate(here), .form = Node::Form::step});
  add_options(*last_, options);
  return *this;
}

Steps& Steps::open(std::string step, const Options& options, Here here) {
  add(std::move(step), options, here);
  open_.push_back(last_);
  return *this;
}

Steps& Steps::option(std::string name, const Value& value) {
  last_->add(std::move(name), value.to_string());
  return *this;
}

Steps& Steps::option(std::string name, const Formula& formula) {
  write(last_->add(std::move(name)), formula);
  return *this;
}

Steps& Steps::expression(const Formula& formula) {
  write(*last_, formula);
  return *this;
}

void Steps::write(Node& parent, const Formula& formula) {
  if (formula.native_) {
    parent.add("ref", draft_->name(formula.native_));
  } else {
    add_options(parent.add(formula.language_), formula.options_);
  }
}

Steps& Steps::end() {
  const std::string& name = open_.back()->name;
  const bool branch =
      name == "when" || name == "otherwise" || name == "doCatch" || name == "doFinally";
  if (open_.size() == 1)
    throw Error(Code::bad_config, "end() has nothing to end").at(last_->location);
  if (branch) open_.pop_back();
  last_ = open_.back();
  open_.pop_back();
  return *this;
}

// Closes whatever is open within the nearest `owner`.
Steps& Steps::open_branch(std::string branch, std::string_view owner, Here here) {
  while (open_.size() > 1 && open_.back()->name != owner) open_.pop_back();
  if (open_.size() == 1)
    throw error(Code::bad_config, "{} is outside any {}", branch, owner).at(Draft::locate(here));
  return open(std::move(branch), {}, here);
}

Steps& Steps::route_id(std::string id) {
  // Growing the route's children would move the steps that are still open.
  if (open_.size() > 1)
    throw Error(Code::bad_config, "route_id() must come before any open step").at(last_->location);
  last_ = open_.front();
  return option("id", std::move(id));
}

Steps& Steps::redelivery(std::string name, const Value& value) {
  Node* policy = last_->find("redeliveryPolicy");
  (policy != nullptr ? *policy : last_->add("redeliveryPolicy"))
      .add(std::move(name), value.to_string());
  return *this;
}

Steps& Steps::to(std::string uri, Here here) { return add("to", {{"uri", std::move(uri)}}, here); }
Steps& Steps::to_dynamic(std::string uri, Here here) {
  return add("toD", {{"uri", std::move(uri)}}, here);
}
Steps& Steps::wire_tap(std::string uri, Here here) {
  return add("wireTap", {{"uri", std::move(uri)}}, here);
}
Steps& Steps::log(std::string message, Here here) {
  return add("log", {{"message", std::move(message)}}, here);
}
Steps& Steps::process(std::function<void(Exchange&)> function, Here here) {
  return add("process", {{"ref", draft_->name(make_processor(std::move(function)))}}, here);
}
Steps& Steps::bean(std::string name, Here here) {
  return add("bean", {{"ref", std::move(name)}}, here);
}
Steps& Steps::set_body(const Formula& value, Here here) {
  return add("setBody", {}, here).expression(value);
}
Steps& Steps::set_header(std::string name, const Formula& value, Here here) {
  return add("setHeader", {{"name", std::move(name)}}, here).expression(value);
}
Steps& Steps::set_property(std::string name, const Formula& value, Here here) {
  return add("setProperty", {{"name", std::move(name)}}, here).expression(value);
}
Steps& Steps::set_variable(std::string name, const Formula& value, Here here) {
  return add("setVariable", {{"name", std::move(name)}}, here).expression(value);
}
Steps& Steps::remove_header(std::string name, Here here) {
  return add("removeHeader", {{"name", std::move(name)}}, here);
}
Steps& Steps::remove_headers(std::string pattern, Here here) {
  return add("removeHeaders", {{"pattern", std::move(pattern)}}, here);
}
Steps& Steps::remove_property(std::string name, Here here) {
  return add("removeProperty", {{"name", std::move(name)}}, here);
}
Steps& Steps::remove_variable(std::string name, Here here) {
  return add("removeVariable", {{"name", std::move(name)}}, here);
}
Steps& Steps::convert_body_to(std::string type, Here here) {
  return add("convertBodyTo", {{"type", std::move(type)}}, here);
}
Steps& Steps::marshal(std::string format, const Options& options, Here here) {
  return add("marshal", {}, here).expression({std::move(format), options});
}
Steps& Steps::unmarshal(std::string format, const Options& options, Here here) {
  return add("unmarshal", {}, here).expression({std::move(format), options});
}
Steps& Steps::delay(Milliseconds length, Here here) {
  return add("delay", {}, here).expression(constant(length.count()));
}
Steps& Steps::stop(Here here) { return add("stop", {}, here); }
Steps& Steps::throw_exception(std::string java_class, std::string message, Here here) {
  return add("throwException",
             {{"exceptionType", std::move(java_class)}, {"message", std::move(message)}}, here);
}

Steps& Steps::filter(const Formula& condition, Here here) {
  return open("filter", {}, here).expression(condition);
}
Steps& Steps::choice(Here here) { return open("choice", {}, here); }
Steps& Steps::when(const Formula& condition, Here here) {
  return open_branch("when", "choice", here).expression(condition);
}
Steps& Steps::otherwise(Here here) { return open_branch("otherwise", "choice", here); }
Steps& Steps::multicast(Here here) { return open("multicast", {}, here); }
Steps& Steps::pipeline(Here here) { return open("pipeline", {}, here); }
Steps& Steps::step(std::string id, Here here) {
  return open("step", {{"id", std::move(id)}}, here);
}
Steps& Steps::idempotent_consumer(const Formula& id, Here here) {
  return open("idempotentConsumer", {}, here).expression(id);
}
Steps& Steps::do_try(Here here) { return open("doTry", {}, here); }
Steps& Steps::do_catch(std::string java_class, Here here) {
  return open_branch("doCatch", "doTry", here).option("exception", std::move(java_class));
}
Steps& Steps::do_finally(Here here) { return open_branch("doFinally", "doTry", here); }
Steps& Steps::split(const Formula& parts, Here here) {
  return open("split", {}, here).expression(parts);
}
Steps& Steps::aggregate(const Formula& key, std::string strategy, Here here) {
  return open("aggregate", {{"aggregationStrategy", std::move(strategy)}}, here).expression(key);
}
Steps& Steps::aggregate(const Formula& key, std::shared_ptr<AggregationStrategy> strategy,
                        Here here) {
  return aggregate(key, draft_->name(std::move(strategy)), here);
}

RouteBuilder::RouteBuilder() : draft_(std::make_shared<Steps::Draft>()) {}

RouteBuilder::~RouteBuilder() = default;

Steps RouteBuilder::from(std::string uri, Here here) {
  Node& route = draft_->add_item("route", here);
  route.add("from", std::move(uri));
  return {draft_, route};
}

Steps RouteBuilder::on_exception(std::string java_class, Here here) {
  Node& clause = draft_->add_item("onException", here);
  clause.add("exception", std::move(java_class));
  return {draft_, clause};
}

Steps RouteBuilder::dead_letter_channel(std::string uri, Here here) {
  return {draft_, draft_->add_item("errorHandler", here).add("deadLetterChannel", std::move(uri))};
}

Steps RouteBuilder::default_error_handler(Here here) {
  return {draft_, draft_->add_item("errorHandler", here).add("defaultErrorHandler")};
}

void RouteBuilder::hand_over(Node& document, Registry& registry) {
  const auto draft = std::exchange(draft_, std::make_shared<Steps::Draft>());
  document.children.assign(draft->items.begin(), draft->items.end());
  for (const auto& bind : draft->bindings) bind(registry);
}

}  // namespace caravan
