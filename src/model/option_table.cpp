#include "model/option_table.h"

#include <limits>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace caravan {
namespace {

[[noreturn]] void refuse(const Node& node, const Option& option, std::string_view wanted) {
  if (option.is_secret) throw error(Code::bad_config, "'{}' must be {}", option.name, wanted);
  throw error(Code::bad_config, "'{}' must be {}, not '{}'", option.name, wanted,
              printable(node.text, 60));
}

const std::string& scalar(const Node& node, const Option& option) {
  if (!node.children.empty()) {
    throw error(Code::bad_config, "'{}' takes a single value, not a structure", option.name);
  }
  return node.text;
}

bool read_bool(const Node& node, const Option& option) {
  const std::string_view text = trim(scalar(node, option));
  if (equals_ignoring_case(text, "true")) return true;
  if (!equals_ignoring_case(text, "false")) refuse(node, option, "true or false");
  return false;
}

int64_t bounded(int64_t number, const Node& node, const Option& option) {
  if (option.minimum && number < *option.minimum) {
    refuse(node, option, fmt::format("at least {}", *option.minimum));
  }
  return number;
}

template <class T>
T read_integer(const Node& node, const Option& option) {
  const auto number = parse_integer(trim(scalar(node, option)));
  if (!number) refuse(node, option, "a whole number");
  if (!std::in_range<T>(*number)) {
    refuse(node, option, fmt::format("at most {}", std::numeric_limits<T>::max()));
  }
  return static_cast<T>(bounded(*number, node, option));
}

void add_words(std::vector<std::string>& list, std::string_view words) {
  for (const std::string_view word : split(words, ' ')) {
    if (!word.empty()) list.emplace_back(word);
  }
}

}  // namespace

Option& Option::required() {
  is_required = true;
  return *this;
}

Option& Option::shorthand() {
  is_shorthand = true;
  return *this;
}

Option& Option::secret() {
  is_secret = true;
  return *this;
}

Option& Option::alias(std::string_view other_name) {
  aliases.push_back(other_name);
  return *this;
}

Option& Option::at_least(int64_t least) {
  minimum = least;
  return *this;
}

Option& Option::consumer_only() {
  side = Side::consumer;
  return *this;
}

Option& Option::producer_only() {
  side = Side::producer;
  return *this;
}

OptionTable::OptionTable() = default;
OptionTable::~OptionTable() = default;

Option& OptionTable::declare(std::string_view name, std::string_view type, std::string default_text,
                             std::string_view help,
                             std::function<void(const Node&, const Option&)> set) {
  return options_.emplace_back(Option{.name = name,
                                      .help = help,
                                      .type = type,
                                      .default_text = std::move(default_text),
                                      .set = std::move(set)});
}

Option& OptionTable::add(std::string_view name, std::string& target, std::string_view help) {
  return declare(name, "text", target, help,
                 [&](const Node& node, const Option& option) { target = scalar(node, option); });
}

Option& OptionTable::add(std::string_view name, std::optional<std::string>& target,
                         std::string_view help) {
  return declare(name, "text", "", help,
                 [&](const Node& node, const Option& option) { target = scalar(node, option); });
}

Option& OptionTable::add(std::string_view name, bool& target, std::string_view help) {
  return declare(name, "boolean", target ? "true" : "false", help,
                 [&](const Node& node, const Option& option) { target = read_bool(node, option); });
}

Option& OptionTable::add(std::string_view name, std::optional<bool>& target,
                         std::string_view help) {
  return declare(name, "boolean", "", help,
                 [&](const Node& node, const Option& option) { target = read_bool(node, option); });
}

Option& OptionTable::add(std::string_view name, int& target, std::string_view help) {
  return declare(
      name, "integer", std::to_string(target), help,
      [&](const Node& node, const Option& option) { target = read_integer<int>(node, option); });
}

Option& OptionTable::add(std::string_view name, int64_t& target, std::string_view help) {
  return declare(name, "integer", std::to_string(target), help,
                 [&](const Node& node, const Option& option) {
                   target = read_integer<int64_t>(node, option);
                 });
}

Option& OptionTable::add(std::string_view name, double& target, std::string_view help) {
  return declare(name, "number", fmt::format("{}", target), help,
                 [&](const Node& node, const Option& option) {
                   const auto number = parse_real(trim(scalar(node, option)));
                   if (!number) refuse(node, option, "a number");
                   target = *number;
                 });
}

Option& OptionTable::add(std::string_view name, Duration& target, std::string_view help) {
  return declare(name, "duration", format_duration(target), help,
                 [&](const Node& node, const Option& option) {
                   const auto duration = parse_duration(scalar(node, option));
                   if (!duration)
                     refuse(node, option, "milliseconds, or a duration such as 5s or 1h30m");
                   target = Duration(bounded(duration->count(), node, option));
                 });
}

Option& OptionTable::add(std::string_view name, std::vector<std::string>& target,
                         std::string_view help) {
  Option& added =
      declare(name, "list", join(target, ","), help, [&](const Node& node, const Option& option) {
        if (option.given == nullptr) target.clear();
        for (const std::string_view part : split(scalar(node, option), ','))
          target.emplace_back(trim(part));
      });
  added.repeats = true;
  return added;
}

Option& OptionTable::add(std::string_view name, const Node*& target, std::string_view help) {
  return declare(name, "nested", "", help,
                 [&](const Node& node, const Option&) { target = &node; });
}

Option& OptionTable::add(std::string_view name, Nodes& target, std::string_view help) {
  Option& added = declare(name, "nested", "", help,
                          [&](const Node& node, const Option&) { target.push_back(&node); });
  added.repeats = true;
  return added;
}

Option& OptionTable::add_choice(std::string_view name,
                                std::initializer_list<std::string_view> names, size_t current,
                                std::string_view help, std::function<void(size_t)> choose) {
  const std::string initial(current < names.size() ? names.begin()[current] : "");
  Option& added =
      declare(name, "choice", initial, help,
              [choose = std::move(choose)](const Node& node, const Option& option) {
                for (size_t i = 0; i < option.choices.size(); ++i) {
                  if (equals_ignoring_case(option.choices[i], trim(scalar(node, option))))
                    return choose(i);
                }
                const std::vector<std::string> all(option.choices.begin(), option.choices.end());
                refuse(node, option, "one of " + join(all, ", "));
              });
  added.choices = names;
  return added;
}

Option& OptionTable::expression(const Node*& target, std::string_view help) {
  expression_ = &add("expression", target, help).required();
  expression_->type = "expression";
  return *expression_;
}

Option& OptionTable::steps(Nodes& target, std::string_view help) {
  steps_ = &add("steps", target, help);
  steps_->type = "steps";
  return *steps_;
}

void OptionTable::ignore(std::string_view names) { add_words(ignored_, names); }

void OptionTable::needs_java(std::string_view names) { add_words(java_only_, names); }

}  // namespace caravan
