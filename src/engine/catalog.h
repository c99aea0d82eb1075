#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/definition.h"

namespace caravan {

// Everything built in that a route can name.
struct Catalog {
  template <class Base>
  class Shelf {
   public:
    struct Entry {
      std::string_view summary;
      std::unique_ptr<Base> (*make)();
    };

    // Both texts must be literals.
    template <class Derived>
    void add(std::string_view name, std::string_view summary) {
      entries_[name] = {summary, [] { return std::unique_ptr<Base>(new Derived); }};
    }
    // Null if there is none of that name.
    std::unique_ptr<Base> make(std::string_view name) const {
      const auto found = entries_.find(name);
      return found == entries_.end() ? nullptr : found->second.make();
    }
    bool has(std::string_view name) const { return entries_.contains(name); }
    const std::map<std::string_view, Entry>& entries() const { return entries_; }
    std::vector<std::string> names() const {
      std::vector<std::string> all;
      all.reserve(entries_.size());
      for (const auto& entry : entries_) all.emplace_back(entry.first);
      return all;
    }

   private:
    std::map<std::string_view, Entry> entries_;
  };

  Shelf<StepDefinition> steps;
  Shelf<EndpointDefinition> components;  // By URI scheme.
  Shelf<LanguageDefinition> languages;
  Shelf<FormatDefinition> formats;
  Shelf<BeanDefinition> beans;  // By Java class name, without its package.
  // Each makes something that exists whatever the routes say, such as the place for parking.
  std::vector<void (*)(Compiler&)> fixtures;
};

// Each layer defines its own, in its catalog.cpp.
void add_formats(Catalog& catalog);
void add_languages(Catalog& catalog);
void add_patterns(Catalog& catalog);
void add_components(Catalog& catalog);

}  // namespace caravan
