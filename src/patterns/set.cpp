// Steps that set the body, a header, a property or a variable.

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plain_step.h"
#include "engine/plan.h"
#include "engine/variable.h"

namespace caravan {
namespace {

struct SetBody final : StepDefinition {
  void describe(OptionTable& table) override { table.expression(value, "The new body."); }
  StepPtr build(Compiler& compiler) override {
    return step_from([body = compiler.expression(value)](Exchange& exchange) {
      exchange.body = body->evaluate(exchange);
    });
  }
  const Node* value = nullptr;
};

struct NamedValue : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("name", name, "What to set; it may hold ${...}.")
        .required()
        .alias("headerName")
        .alias("propertyName");
    table.expression(value, "The value.");
  }
  std::string name;
  const Node* value = nullptr;
};

template <Map Exchange::* map>
struct SetEntry final : NamedValue {
  static void set(Exchange& exchange, const Bytes& key, Value given) {
    // As in Camel, a header can hold null, and a property cannot.
    if (given.is_null() && map == &Exchange::properties) {
      (exchange.*map).erase(key);
    } else {
      (exchange.*map).set(key, std::move(given));
    }
  }

  StepPtr build(Compiler& compiler) override {
    const ExpressionPtr given = compiler.expression(value);
    if (name.find("${") == std::string::npos) {
      return step_from([key = Bytes(name), given](Exchange& exchange) {
        set(exchange, key, given->evaluate(exchange));
      });
    }
    return step_from([key = compiler.simple(name), given](Exchange& exchange) {
      set(exchange, key->evaluate(exchange).to_bytes(), given->evaluate(exchange));
    });
  }
};

struct SetVariable final : NamedValue {
  StepPtr build(Compiler& compiler) override {
    const ExpressionPtr given = compiler.expression(value);
    if (name.find("${") == std::string::npos) {
      return step_from([variable = Variable(compiler, name), given](Exchange& exchange) {
        variable.set(exchange, given->evaluate(exchange));
      });
    }
    return step_from([key = compiler.simple(name), given](Exchange& exchange) {
      exchange.variables.set(key->evaluate(exchange).to_bytes(), given->evaluate(exchange));
    });
  }
};

// setHeaders and setVariables: a list of the single form.
template <bool headers>
struct SetSeveral final : StepDefinition {
  static constexpr const char* single = headers ? "setHeader" : "setVariable";

  void describe(OptionTable& table) override {
    table.add(headers ? "headers" : "variables", entries, "Each has a name and an expression.")
        .alias(single);
  }
  StepPtr build(Compiler& compiler) override {
    std::vector<Node> renamed;
    Nodes steps;
    renamed.reserve(entries.size());
    for (const Node* entry : entries) {
      renamed.emplace_back(*entry).name = single;
      steps.push_back(&renamed.back());
    }
    return compiler.steps(steps);
  }
  Nodes entries;
};

struct SetPattern final : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("pattern", pattern, {"InOnly", "InOut"}, "Whether a reply is awaited.")
        .required()
        .shorthand();
  }
  StepPtr build(Compiler& compiler) override {
    if (pattern == Pattern::in_out) compiler.plan().obstacle = "it awaits replies";
    return step_from([chosen = pattern](Exchange& exchange) { exchange.pattern = chosen; });
  }
  Pattern pattern = Pattern::in_only;
};

}  // namespace

void add_set(Catalog& catalog) {
  catalog.steps.add<SetBody>("setBody", "Replaces the body.");
  catalog.steps.add<SetBody>("transform", "Replaces the body.");
  catalog.steps.add<SetEntry<&Exchange::headers>>("setHeader", "Sets a header.");
  catalog.steps.add<SetEntry<&Exchange::properties>>("setProperty", "Sets an exchange property.");
  catalog.steps.add<SetVariable>(
      "setVariable", "Sets a variable; `global:` and `route:` ones outlive the exchange.");
  catalog.steps.add<SetSeveral<true>>("setHeaders", "Sets several headers, in order.");
  catalog.steps.add<SetSeveral<false>>("setVariables", "Sets several variables, in order.");
  catalog.steps.add<SetPattern>("setExchangePattern",
                                "Sets whether later endpoints await a reply.");
}

}  // namespace caravan
