#include "base/error.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plain_step.h"
#include "engine/variable.h"

namespace caravan {
namespace {

template <void (DataFormat::*convert)(Exchange&)>
struct MarshalDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("allowNullBody", allows_null, "Let a null body pass unchanged.");
    table.add("variableSend", from, "Convert this variable, not the body.");
    table.add("variableReceive", to, "Put the result in this variable, and keep the body.");
    table.others(formats);
  }

  StepPtr build(Compiler& compiler) override {
    if (formats.size() != 1) {
      throw error(Code::bad_config, "{} takes exactly one format", compiler.node().name)
          .hint("for example `json: {}`");
    }
    auto apply = [format = find_format(compiler, *formats.front()),
                  skips = allows_null](Exchange& exchange) {
      if (!skips || !exchange.body.is_null()) (*format.*convert)(exchange);
    };
    if (from.empty() && to.empty()) return step_from(std::move(apply));

    const auto variable = [&](const std::string& name) {
      return name.empty() ? std::nullopt : std::optional(Variable(compiler, name));
    };
    return step_from([apply, source = variable(from), target = variable(to)](Exchange& exchange) {
      Exchange copy = exchange;
      if (source) copy.body = source->get(exchange);
      apply(copy);
      target ? target->set(exchange, copy.body) : void(exchange = std::move(copy));
    });
  }

  // `custom` may name one of the file's dataFormats, as well as a program's own.
  static std::shared_ptr<DataFormat> find_format(Compiler& compiler, const Node& node) {
    const std::any named = node.name == "custom"
                               ? compiler.any_bean(node.text + node.text_of("ref"), false)
                               : std::any();
    const auto* declared = std::any_cast<std::shared_ptr<Node>>(&named);
    return compiler.format(declared != nullptr ? **declared : node);
  }

  bool allows_null = false;
  std::string from;
  std::string to;
  Nodes formats;
};

}  // namespace

void add_marshal(Catalog& catalog) {
  catalog.steps.add<MarshalDefinition<&DataFormat::marshal>>("marshal",
                                                             "Writes the body in a format.");
  catalog.steps.add<MarshalDefinition<&DataFormat::unmarshal>>("unmarshal",
                                                               "Reads the body from a format.");
}

}  // namespace caravan
