#include "base/log.h"

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plain_step.h"

namespace caravan {
namespace {

struct LogDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("message", message, "The text, in the Simple language.").required().shorthand();
    table.add("loggingLevel", level, {"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "OFF"},
              "Its level.");
    table.add("logName", name, "Its source in the log; by default the route's id.");
    table.add("logLanguage", language, "Another language for the text.");
    table.ignore("marker");
    table.needs_java("logger");
  }

  StepPtr build(Compiler& compiler) override {
    return step_from([text = compiler.language(language, message), at = level,
                      source = name.empty() ? compiler.route_id() : name](Exchange& exchange) {
      if (log::enabled(at)) log::write(at, source, text->evaluate(exchange).to_bytes());
    });
  }

  std::string message;
  log::Level level = log::Level::info;
  std::string name;
  std::string language = "simple";
};

}  // namespace

void add_log(Catalog& catalog) {
  catalog.steps.add<LogDefinition>("log", "Writes a line to the log.");
}

}  // namespace caravan
