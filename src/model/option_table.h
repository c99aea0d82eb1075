#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/clock.h"
#include "model/node.h"

namespace caravan {

class Problems;
using Nodes = std::vector<const Node*>;

// One declared option. The modifiers return it, so that they chain.
struct Option {
  enum class Side : uint8_t { both, consumer, producer };

  Option& required();
  // Takes the node's own text: a URI's path, or what follows the name in `log: Hello`.
  Option& shorthand();
  // Its value is never shown.
  Option& secret();
  Option& alias(std::string_view other_name);
  Option& at_least(int64_t least);
  Option& consumer_only();
  Option& producer_only();

  std::string_view name;
  std::string_view help;
  std::string_view type;
  std::string default_text;
  std::vector<std::string_view> aliases;
  std::vector<std::string_view> choices;
  std::optional<int64_t> minimum;
  Side side = Side::both;
  bool is_required = false;
  bool is_shorthand = false;
  bool is_secret = false;
  bool repeats = false;
  const Node* given = nullptr;  // After binding: where it was set, if it was.
  std::function<void(const Node&, const Option&)> set;
};

// The one declaration of a step's, component's, language's or format's options. It drives parsing,
// `check` and the reference pages. Types and defaults come from the variables:
//
//   void describe(OptionTable& table) override {
//     table.add("cql", query_, "CQL to run for each message.").required();
//     table.add("maxInFlight", max_in_flight_, "Unconfirmed writes allowed.").at_least(1);
//   }
//
// Names and help texts must be literals.
class OptionTable {
 public:
  OptionTable();
  ~OptionTable();

  Option& add(std::string_view name, std::string& target, std::string_view help);
  Option& add(std::string_view name, bool& target, std::string_view help);
  Option& add(std::string_view name, int& target, std::string_view help);
  Option& add(std::string_view name, int64_t& target, std::string_view help);
  Option& add(std::string_view name, double& target, std::string_view help);
  Option& add(std::string_view name, Duration& target, std::string_view help);
  // For when "not set" differs from every value.
  Option& add(std::string_view name, std::optional<std::string>& target, std::string_view help);
  Option& add(std::string_view name, std::optional<bool>& target, std::string_view help);
  // Repeated, or separated by commas.
  Option& add(std::string_view name, std::vector<std::string>& target, std::string_view help);
  // A nested structure, or a value whose position is needed. The nodes last only through loading.
  Option& add(std::string_view name, const Node*& target, std::string_view help);
  Option& add(std::string_view name, Nodes& target, std::string_view help);
  // `names` are the enumerators in order, from 0. They match in any case.
  template <class Enum>
    requires std::is_enum_v<Enum>
  Option& add(std::string_view name, Enum& target, std::initializer_list<std::string_view> names,
              std::string_view help) {
    return add_choice(name, names, static_cast<size_t>(target), help,
                      [&target](size_t index) { target = static_cast<Enum>(index); });
  }

  // The expression written directly in the node, or under `expression`. Required by default.
  Option& expression(const Node*& target, std::string_view help);
  Option& steps(Nodes& target, std::string_view help);
  // Takes every child that nothing else claims.
  void others(Nodes& target) { others_ = &target; }
  // Camel options that have no meaning here, such as thread pool sizes. Separated by spaces.
  void ignore(std::string_view names);
  // Camel options that only Java code can give a value.
  void needs_java(std::string_view names);

  struct Binding {
    std::string_view owner;  // For messages: "timer".
    Option::Side side = Option::Side::both;
    std::function<bool(std::string_view)> is_language;
    const Node* defaults = nullptr;  // Settings that the node's own override.
  };
  // Sets the variables from `node`, reporting each fault. False if any value is missing or
  // unusable.
  bool bind(const Node& node, const Binding& binding, Problems& problems);

  const std::deque<Option>& options() const { return options_; }
  const std::vector<std::string>& ignored() const { return ignored_; }

 private:
  class Binder;
  Option& declare(std::string_view name, std::string_view type, std::string default_text,
                  std::string_view help, std::function<void(const Node&, const Option&)> set);
  Option& add_choice(std::string_view name, std::initializer_list<std::string_view> names,
                     size_t current, std::string_view help, std::function<void(size_t)> choose);

  std::deque<Option> options_;
  std::vector<std::string> ignored_;
  std::vector<std::string> java_only_;
  Option* expression_ = nullptr;
  Option* steps_ = nullptr;
  Nodes* others_ = nullptr;
};

}  // namespace caravan
