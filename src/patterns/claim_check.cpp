#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plain_step.h"

namespace caravan {
namespace {

// Checked messages are kept in a property of their exchange: a list for each key.
constexpr std::string_view repository = "CamelClaimCheckRepository";

struct ClaimCheckDefinition final : StepDefinition {
  enum class Operation : uint8_t { get, get_and_remove, set, push, pop };
  enum class Part : uint8_t { all, body, headers };

  void describe(OptionTable& table) override {
    table
        .add("operation", operation, {"Get", "GetAndRemove", "Set", "Push", "Pop"},
             "Push and Pop use a stack, and the others a key.")
        .required();
    table.add("key", key, "It may hold ${...}.");
    table.add("filter", part, {"body,headers", "body", "headers"}, "What to bring back.");
    table.needs_java("aggregationStrategy aggregationStrategyMethodName");
  }

  StepPtr build(Compiler& compiler) override {
    const bool stacks = operation == Operation::push || operation == Operation::pop;
    if (!stacks && key.empty()) throw Error(Code::bad_config, "this claimCheck needs 'key'");
    return step_from([name = compiler.simple(stacks ? "stack" : "key " + key),
                      operation = operation, part = part](Exchange& exchange) {
      const Bytes place = name->evaluate(exchange).to_bytes();
      Map all = exchange.properties[repository].is_map() ? exchange.properties[repository].to_map()
                                                         : Map();
      List checked =
          all[place].is_list() && operation != Operation::set ? all[place].to_list() : List();
      if (operation == Operation::set || operation == Operation::push) {
        checked.push_back(Map{{"body", exchange.body}, {"headers", exchange.headers}});
      } else if (!checked.empty()) {
        const Value message = checked[checked.size() - 1];
        if (part != Part::headers) exchange.body = message["body"];
        if (part != Part::body) exchange.headers.set_all(message["headers"].to_map());
        if (operation != Operation::get) checked.edit().pop_back();
      }
      all.set(place, checked);
      exchange.properties.set(Bytes::fixed(repository), all);
    });
  }

  Operation operation = Operation::get;
  Part part = Part::all;
  std::string key;
};

}  // namespace

void add_claim_check(Catalog& catalog) {
  catalog.steps.add<ClaimCheckDefinition>(
      "claimCheck", "Sets a message aside within its exchange, or brings it back.");
}

}  // namespace caravan
