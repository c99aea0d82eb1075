// Matches the children of a node to the options of a table.

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/option_table.h"
#include "model/problems.h"

namespace caravan {

class OptionTable::Binder {
 public:
  Binder(OptionTable& table, const Binding& binding, Problems& problems)
      : table_(table), binding_(binding), problems_(problems) {}

  bool bind(const Node& node) {
    if (!node.text.empty()) take_text(node);
    for (const Node& child : node.children) take(child);
    if (binding_.defaults != nullptr) {
      for (const Node& child : binding_.defaults->children) take_default(child);
    }
    for (const Option& option : table_.options_) {
      if (option.is_required && option.given == nullptr && applies(option)) miss(node, option);
    }
    return usable_;
  }

 private:
  static bool listed(const std::vector<std::string>& names, const Node& node) {
    return std::ranges::find(names, node.name) != names.end();
  }

  bool applies(const Option& option) const {
    return option.side == Option::Side::both || binding_.side == Option::Side::both ||
           option.side == binding_.side;
  }

  Option* named(const Node& child) {
    for (Option& option : table_.options_) {
      const bool same = option.name == child.name ||
                        std::ranges::find(option.aliases, child.name) != option.aliases.end();
      // In YAML, doCatch and its like may stand among the steps.
      if (same && (child.form != Node::Form::step || option.type == "nested")) return &option;
    }
    return nullptr;
  }

  void fault(const Node& node, const Error& error) { problems_.error(error.at(node.location)); }

  void set(Option& option, const Node& value, const Node& origin) {
    try {
      if (option.given != nullptr && !option.repeats) {
        throw error(Code::bad_config, "{} has '{}' twice", binding_.owner, option.name);
      }
      const bool parsed = option.type != "text" && option.type != "nested" &&
                          option.type != "expression" && option.type != "steps";
      if (!value.unresolved || !parsed) option.set(value, option);
    } catch (const Error& error) {
      fault(value, error);
      usable_ = false;
    }
    option.given = &origin;
  }

  void take_text(const Node& node) {
    const auto option = std::ranges::find_if(table_.options_, &Option::is_shorthand);
    if (option == table_.options_.end()) {
      fault(node, error(Code::bad_config, "{} takes options, not the text '{}'", binding_.owner,
                        printable(trim(node.text), 40)));
    } else if (option->type == "nested") {
      set(*option, node, node);
    } else {
      set(*option, {.text = node.text, .location = node.location, .unresolved = node.unresolved},
          node);
    }
  }

  void take_default(const Node& child) {
    const Option* option = named(child);
    if (option == nullptr || (option->given == nullptr && applies(*option))) take(child);
  }

  void take(const Node& child) {
    const bool may_be_step = child.form != Node::Form::setting;
    if (Option* option = named(child)) {
      if (applies(*option)) return set(*option, child, child);
      fault(child, error(Code::bad_config, "{} option '{}' applies only to {}", binding_.owner,
                         child.name, option->side == Option::Side::consumer ? "`from`" : "`to`"));
    } else if (table_.expression_ != nullptr && child.form != Node::Form::step &&
               binding_.is_language(child.name)) {
      set(*table_.expression_, child, child);
    } else if (child.form != Node::Form::step && listed(table_.ignored_, child)) {
      return;
    } else if (listed(table_.java_only_, child)) {
      problems_.add(
          Problem::Kind::needs_java,
          error(Code::bad_config, "{} option '{}' takes a Java object", binding_.owner, child.name)
              .at(child.location));
    } else if (may_be_step && table_.steps_ != nullptr) {
      set(*table_.steps_, child, child);
    } else if (table_.others_ != nullptr) {
      table_.others_->push_back(&child);
    } else if (child.form == Node::Form::step) {
      fault(child, error(Code::bad_config, "{} takes no steps", binding_.owner));
    } else {
      unknown(child);
    }
  }

  void unknown(const Node& child) {
    std::vector<std::string> known;
    for (const Option& option : table_.options_) {
      if (applies(option)) known.emplace_back(option.name);
    }
    const std::string all = known.empty() ? "it has none" : "it has " + join(known, ", ");
    known.insert(known.end(), table_.ignored_.begin(), table_.ignored_.end());
    if (table_.expression_ != nullptr) {
      known.insert(known.end(), {"simple", "constant", "header", "tokenize", "jsonpath"});
    }
    const std::string near = suggest(child.name, known);
    misspelt_ = misspelt_ || !near.empty();
    fault(child, error(Code::bad_config, "{} has no option '{}'", binding_.owner,
                       printable(child.name, 60))
                     .hint(near.empty() ? all : near));
  }

  void miss(const Node& node, const Option& option) {
    usable_ = false;
    if (misspelt_) return;
    const std::string wanted = option.type == "expression" ? "an expression, such as `simple`"
                                                           : fmt::format("'{}'", option.name);
    fault(node, error(Code::bad_config, "{} needs {}", binding_.owner, wanted)
                    .hint(std::string(option.help)));
  }

  OptionTable& table_;
  const Binding& binding_;
  Problems& problems_;
  bool usable_ = true;
  bool misspelt_ = false;  // A missing option is then most likely that same fault.
};

bool OptionTable::bind(const Node& node, const Binding& binding, Problems& problems) {
  return Binder(*this, binding, problems).bind(node);
}

}  // namespace caravan
