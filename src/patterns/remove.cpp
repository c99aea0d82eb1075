// Steps that remove the body, headers, properties or a variable.

#include <algorithm>

#include "base/text.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plain_step.h"
#include "engine/variable.h"
#include "languages/regex.h"

namespace caravan {
namespace {

// Camel's name patterns, in any case: the name itself, a prefix ending in '*', or a regex.
class NamePattern {
 public:
  explicit NamePattern(std::string text) : text_(std::move(text)) {
    try {
      regex_.emplace(text_, Regex::Case::ignored);
    } catch (const Error&) {
      if (!text_.ends_with('*')) throw;
    }
  }

  bool matches(std::string_view name) const {
    const std::string_view prefix = std::string_view(text_).substr(0, text_.size() - 1);
    return equals_ignoring_case(name, text_) ||
           (text_.ends_with('*') && equals_ignoring_case(name.substr(0, prefix.size()), prefix)) ||
           (regex_ && regex_->matches(name));
  }

 private:
  std::string text_;
  std::optional<Regex> regex_;
};

struct Named : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("name", name, "What to remove.")
        .required()
        .shorthand()
        .alias("headerName")
        .alias("propertyName");
  }
  std::string name;
};

template <Map Exchange::* map>
struct RemoveOne final : Named {
  StepPtr build(Compiler& /*compiler*/) override {
    return step_from([key = name](Exchange& exchange) { (exchange.*map).erase(key); });
  }
};

struct RemoveVariable final : Named {
  StepPtr build(Compiler& compiler) override {
    return step_from(
        [variable = Variable(compiler, name)](Exchange& exchange) { variable.remove(exchange); });
  }
};

template <Map Exchange::* map>
struct RemoveMatching final : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("pattern", pattern, "A name, a prefix ending in *, or a regular expression.")
        .required()
        .shorthand();
    table.add("excludePattern", excluded, "Patterns of names to keep.");
  }
  StepPtr build(Compiler& /*compiler*/) override {
    return step_from(
        [removed = NamePattern(pattern),
         kept = std::vector<NamePattern>(excluded.begin(), excluded.end())](Exchange& exchange) {
          const Map before = exchange.*map;
          (exchange.*map).clear();
          for (const Map::Entry& entry : before) {
            const auto keeps = [&](const NamePattern& keep) { return keep.matches(entry.key); };
            if (!removed.matches(entry.key) || std::ranges::any_of(kept, keeps))
              (exchange.*map).set(entry.key, entry.value);
          }
        });
  }
  std::string pattern;
  std::vector<std::string> excluded;
};

struct RemoveBody final : StepDefinition {
  void describe(OptionTable& /*table*/) override {}
  StepPtr build(Compiler& /*compiler*/) override {
    return step_from([](Exchange& exchange) { exchange.body = {}; });
  }
};

}  // namespace

void add_remove(Catalog& catalog) {
  catalog.steps.add<RemoveBody>("removeBody", "Sets the body to null.");
  catalog.steps.add<RemoveOne<&Exchange::headers>>("removeHeader", "Removes a header.");
  catalog.steps.add<RemoveOne<&Exchange::properties>>("removeProperty",
                                                      "Removes an exchange property.");
  catalog.steps.add<RemoveVariable>("removeVariable", "Removes a variable.");
  catalog.steps.add<RemoveMatching<&Exchange::headers>>("removeHeaders",
                                                        "Removes the headers that match.");
  catalog.steps.add<RemoveMatching<&Exchange::properties>>(
      "removeProperties", "Removes the exchange properties that match.");
}

}  // namespace caravan
