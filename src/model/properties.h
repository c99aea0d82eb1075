#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/node.h"

namespace caravan {

class Problems;

// The values of {{placeholders}}.
class Properties {
 public:
  // Marks where an optional placeholder, {{?key}}, had no value.
  static constexpr std::string_view absent = "\x01";

  void set(std::string key, std::string value) { values_[std::move(key)] = std::move(value); }
  // Adds the keys of a Java .properties text that are not yet set.
  void add_defaults(std::string_view text);
  std::optional<std::string> find(std::string_view key) const;
  const std::map<std::string, std::string, std::less<>>& all() const { return values_; }

  // Replaces each placeholder. Throws Code::bad_config for one that is unset.
  std::string resolve(std::string_view text) const { return expand(text, 0); }
  // Resolves every text in the tree. An unset placeholder marks its node `unresolved`, and is
  // reported if `problems` is given.
  void resolve(Node& node, Problems* problems) const;

 private:
  std::string expand(std::string_view text, int depth) const;
  std::string value_of(std::string_view placeholder, int depth) const;

  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace caravan
