// Prints the option tables as a JSON Schema of route files in YAML, for editors.

#include "cli/command.h"
#include "dsl/built_ins.h"

namespace caravan {
namespace {

Map reference_to(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

Map steps_schema() { return {{"type", "array"}, {"items", reference_to("step")}}; }

// Adds each entry of a shelf as a property.
template <class Base>
void add_entries(Map& properties, const Catalog::Shelf<Base>& shelf, const char* kind) {
  for (const auto& entry : shelf.entries())
    properties.set(entry.first, reference_to(kind + std::string(entry.first)));
}

// Values are left open, since any of them may be a placeholder.
template <class Base>
void define(Map& definitions, const Catalog::Shelf<Base>& shelf, const char* kind) {
  for (const auto& [name, entry] : shelf.entries()) {
    const auto definition = entry.make();
    OptionTable table;
    definition->describe(table);
    Map properties;
    for (const Option& option : table.options()) {
      Map schema = option.type == "steps"    ? steps_schema()
                   : option.type == "nested" ? reference_to("block")
                                             : Map();
      schema.set("description", option.help);
      if (!option.default_text.empty()) schema.set("default", option.default_text);
      if (!option.choices.empty())
        schema.set("examples", List({option.choices.begin(), option.choices.end()}));
      properties.set(option.name, schema);
      if (option.type == "expression") add_entries(properties, built_ins().languages, "language.");
    }
    if (name.ends_with("marshal")) add_entries(properties, built_ins().formats, "format.");
    definitions.set(kind + std::string(name),
                    Map{{"description", entry.summary}, {"properties", properties}});
  }
}

Value schema() {
  const Catalog& all = built_ins();
  Map definitions;
  define(definitions, all.steps, "step.");
  define(definitions, all.languages, "language.");
  define(definitions, all.formats, "format.");

  Map steps = {
      {"kamelet", Map()}, {"doCatch", reference_to("block")}, {"doFinally", reference_to("block")}};
  add_entries(steps, all.steps, "step.");
  definitions.set(
      "step", Map{{"properties", steps}, {"additionalProperties", false}, {"maxProperties", 1}});
  // Anything that holds steps or an expression, or a list of such: from, when, onException.
  Map block = {{"uri", Map()},
               {"parameters", Map()},
               {"steps", steps_schema()},
               {"from", reference_to("block")}};
  add_entries(block, all.languages, "language.");
  definitions.set("block", Map{{"properties", block}, {"items", reference_to("block")}});

  Map items;
  for (const char* name :
       {"route", "from", "beans", "errorHandler", "onException", "onCompletion", "rest",
        "restConfiguration", "routeTemplate", "templatedRoute", "routeConfiguration", "intercept",
        "interceptFrom", "interceptSendToEndpoint", "dataFormats"}) {
    items.set(name, reference_to("block"));
  }
  return Map{{"$schema", "http://json-schema.org/draft-07/schema#"},
             {"type", "array"},
             {"items", Map{{"properties", items}, {"additionalProperties", false}}},
             {"definitions", definitions}};
}

}  // namespace

void add_schema_command(const Command& parent) {
  parent.add("schema", "Print a JSON Schema that lets editors complete route files.").action([] {
    print(schema().to_json().str() + "\n");
    return 0;
  });
}

}  // namespace caravan
