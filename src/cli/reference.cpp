// Prints the option tables as Markdown. docs/reference is this output.

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "dsl/built_ins.h"

namespace caravan {
namespace {

struct ReferenceArguments {
  std::string kind;
  std::string name;
};

std::string cell(std::string_view text) {
  std::string out;
  for (const char c : printable(text, text.size()))
    out += c == '|' ? "\\|" : c == '*' ? "\\*" : std::string(1, c);
  return out;
}

std::string row(const Option& option) {
  std::string type(option.type);
  if (!option.choices.empty())
    type = join(std::vector<std::string>(option.choices.begin(), option.choices.end()), ", ");
  std::string notes = option.is_shorthand ? " (short form)" : "";
  if (option.side != Option::Side::both)
    notes += option.side == Option::Side::consumer ? " (from)" : " (to)";
  const std::string initial = option.is_required            ? "required"
                              : option.default_text.empty() ? ""
                                                            : "`" + cell(option.default_text) + "`";
  return fmt::format("| `{}`{} | {} | {} | {} |\n", option.name, notes, type, initial,
                     cell(option.help));
}

template <class Base>
std::string page(std::string_view title, const Catalog::Shelf<Base>& shelf,
                 const std::string& only) {
  if (!only.empty() && !shelf.has(only)) {
    throw error(Code::bad_config, "there is no '{}' among them", printable(only))
        .hint(suggest(only, shelf.names()));
  }
  std::string text = only.empty() ? fmt::format(
                                        "# {}\n\nPrinted by `caravan reference {}`. The short form "
                                        "is a URI's path, or the text after the name.\n",
                                        title, to_lower(title))
                                  : "";
  for (const auto& [name, entry] : shelf.entries()) {
    if (!only.empty() && name != only) continue;
    const auto definition = entry.make();
    OptionTable table;
    definition->describe(table);
    text += fmt::format("\n## {}\n\n{}\n", name, entry.summary);
    if (!table.options().empty())
      text += "\n| Option | Type | Default | Meaning |\n|---|---|---|---|\n";
    for (const Option& option : table.options()) text += row(option);
    if (!table.ignored().empty())
      text += fmt::format("\nAccepted, with no effect here: {}.\n", join(table.ignored(), ", "));
  }
  return text;
}

}  // namespace

void add_reference_command(const Command& parent) {
  const Command command =
      parent.add("reference", "Show the options of steps, components and the rest.");
  auto& arguments = command.keep<ReferenceArguments>();
  command.option("KIND", arguments.kind, "", "What to list.")
      .required()
      .one_of({"steps", "components", "languages", "formats", "beans"});
  command.option("NAME", arguments.name, "", "Only this one.");
  command.action([&arguments] {
    const Catalog& all = built_ins();
    if (arguments.kind == "steps") print(page("Steps", all.steps, arguments.name));
    if (arguments.kind == "components") print(page("Components", all.components, arguments.name));
    if (arguments.kind == "languages") print(page("Languages", all.languages, arguments.name));
    if (arguments.kind == "formats") print(page("Formats", all.formats, arguments.name));
    if (arguments.kind == "beans") print(page("Beans", all.beans, arguments.name));
    return 0;
  });
}

}  // namespace caravan
