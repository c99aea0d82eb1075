// A URI is taken apart at load, and each part is evaluated alone, so a message's content can fill
// a path or an option's value but can never add an option. Only a template whose scheme is itself
// an expression is parsed for each message.

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "engine/plan.h"
#include "engine/runtime.h"
#include "model/uri.h"
#include "patterns/send.h"

namespace caravan {
namespace {

bool has_expression(std::string_view text) {
  return text.find("${") != std::string_view::npos ||
         text.find("$simple{") != std::string_view::npos;
}

std::ptrdiff_t upward_steps(std::string_view path) {
  return std::ranges::count(split(path, '/'), "..");
}

class DynamicProducer final : public Step {
 public:
  DynamicProducer(Compiler& compiler, Node pattern, bool ignores_invalid)
      : runtime_(compiler.runtime()),
        pattern_(std::move(pattern)),
        ignores_invalid_(ignores_invalid) {
    const auto compile = [&](Node& part) {
      const bool dynamic = has_expression(part.text);
      part.unresolved = part.unresolved || dynamic;
      return dynamic ? compiler.simple(part.text) : nullptr;
    };
    path_ = compile(pattern_);
    for (Node& option : pattern_.children) values_.push_back(compile(option));
    compiler.check_producer(pattern_);
  }

  Task<> process(Exchange& exchange) override {
    StepPtr producer;
    try {
      producer = co_await runtime_.producer(endpoint_for(exchange));
    } catch (const Error& invalid) {
      if (!ignores_invalid_) throw;
      log::debug("toD", "skipped: {}", invalid.message());
      co_return;
    }
    co_await producer->process(exchange);
  }

 private:
  // Components evaluate some options as Simple, so content must not bring expressions with it.
  static std::string evaluate(const Expression& part, const Exchange& exchange) {
    std::string text = part.evaluate(exchange).to_string();
    if (has_expression(text))
      throw Error(Code::bad_message, "a part of the endpoint's URI came out as an expression");
    return text;
  }

  Node endpoint_for(const Exchange& exchange) const {
    Node endpoint = pattern_;
    endpoint.unresolved = false;
    if (path_) endpoint.text = evaluate(*path_, exchange);
    for (size_t i = 0; i < values_.size(); ++i) {
      if (values_[i]) endpoint.children[i].text = evaluate(*values_[i], exchange);
      endpoint.children[i].unresolved = false;
    }
    if (endpoint.name.empty()) {
      Node parsed = parse_uri(endpoint.text, endpoint.location, &endpoint);
      endpoint = std::move(parsed);
    }
    if (upward_steps(endpoint.text) > upward_steps(pattern_.text)) {
      throw error(Code::bad_message, "the path of {} leaves its place with '..'",
                  display_uri(endpoint));
    }
    return endpoint;
  }

  Runtime& runtime_;
  Node pattern_;  // With no name, its text is the template of a whole URI.
  ExpressionPtr path_;
  std::vector<ExpressionPtr> values_;
  bool ignores_invalid_;
};

}  // namespace

StepPtr dynamic_producer(Compiler& compiler, const Node& uri, const Node* parameters,
                         bool ignores_invalid) {
  Node pattern{.text = uri.text, .location = uri.location};
  if (!has_expression(uri.text.substr(0, uri.text.find(':')))) {
    pattern = parse_uri(uri.text, uri.location, parameters, true);
    const bool dynamic = has_expression(pattern.text) ||
                         std::ranges::any_of(pattern.children, has_expression, &Node::text);
    if (!dynamic) return compiler.producer(pattern);
  } else if (parameters != nullptr) {
    pattern.children = parameters->children;
  }
  compiler.runtime().use_one_loop();
  compiler.plan().waits = true;
  compiler.plan().obstacle = "an endpoint is chosen for each message";
  return std::make_shared<DynamicProducer>(compiler, std::move(pattern), ignores_invalid);
}

}  // namespace caravan
