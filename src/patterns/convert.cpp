// Steps that convert the body, a header or a variable to another type.

#include "base/charset.h"
#include "base/error.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/java_types.h"
#include "engine/plain_step.h"
#include "engine/variable.h"

namespace caravan {
namespace {

struct Converting : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("type", type, "String, byte[], Integer, Long, Double, Boolean, List or Map.")
        .required()
        .shorthand();
    table.add("charset", charset, "That of the bytes, when going to or from text.");
    table.add("mandatory", mandatory, "If false, a value that does not convert becomes null.");
  }

  Conversion conversion(Compiler& compiler) const {
    if (!charset.empty() && !is_charset(charset)) {
      compiler.report(error(Code::bad_config, "there is no charset '{}'", printable(charset)));
    }
    Conversion convert = conversion_to(type, charset);
    if (!convert)
      compiler.needs_java(error(Code::bad_config, "{} is a Java class with no native counterpart",
                                printable(type)));
    if (mandatory) return convert;
    return [convert](const Value& value) {
      try {
        return convert(value);
      } catch (const Error&) {
        return Value();
      }
    };
  }

  std::string type;
  std::string charset;
  bool mandatory = true;
};

struct ConvertBody final : Converting {
  StepPtr build(Compiler& compiler) override {
    return step_from([convert = conversion(compiler)](Exchange& exchange) {
      exchange.body = convert(exchange.body);
    });
  }
};

struct ConvertingNamed : Converting {
  void describe(OptionTable& table) override {
    table.add("name", name, "What to convert.").required();
    table.add("toName", to_name, "Where to put the result, if elsewhere.");
    Converting::describe(table);
  }
  const std::string& target() const { return to_name.empty() ? name : to_name; }
  std::string name;
  std::string to_name;
};

struct ConvertHeader final : ConvertingNamed {
  StepPtr build(Compiler& compiler) override {
    return step_from(
        [convert = conversion(compiler), from = name, to = Bytes(target())](Exchange& exchange) {
          if (const Value* value = exchange.headers.find(from))
            exchange.headers.set(to, convert(*value));
        });
  }
};

struct ConvertVariable final : ConvertingNamed {
  StepPtr build(Compiler& compiler) override {
    return step_from([convert = conversion(compiler), from = Variable(compiler, name),
                      to = Variable(compiler, target())](Exchange& exchange) {
      to.set(exchange, convert(from.get(exchange)));
    });
  }
};

}  // namespace

void add_convert(Catalog& catalog) {
  catalog.steps.add<ConvertBody>("convertBodyTo", "Converts the body.");
  catalog.steps.add<ConvertHeader>("convertHeaderTo", "Converts a header.");
  catalog.steps.add<ConvertVariable>("convertVariableTo", "Converts a variable.");
}

}  // namespace caravan
