// From a bean's name to its object.

#include "base/error.h"
#include "base/text.h"
#include "engine/route_compiler.h"
#include "model/uri.h"

namespace caravan {

void Compiler::report_wrong_bean(std::string_view reference, std::string_view what) {
  report(error(Code::bad_config, "the bean '{}' is not {}", printable(reference), what));
}

// A declaration has `type` and, optionally, `properties`, `constructors` and `factoryMethod`.
std::any RouteCompiler::build_bean(const Node& declaration, std::string_view name) {
  const std::string written = declaration.text_of("type");
  std::string_view java_class = written;
  take_prefix(java_class, "#class:");
  Node options{.name = std::string(java_class.substr(java_class.rfind('.') + 1)),
               .location = declaration.location};
  options.add("description", std::string(java_class));
  const auto definition = assembly_.catalog.beans.make(
      options.name.ends_with("Exception") ? "Exception" : options.name);
  if (!definition) {
    const std::string what = name.empty() ? "this" : fmt::format("the bean '{}'", printable(name));
    needs_java(error(Code::bad_config, "{} is the Java class {}", what, printable(java_class))
                   .hint("register a native bean by name, through the C++ library")
                   .at(declaration.location));
    return {};
  }

  for (const Node& child : declaration.children) {
    if (child.name == "properties" || child.name == "constructors") {
      options.children.insert(options.children.end(), child.children.begin(), child.children.end());
    } else if (child.name == "factoryMethod") {
      options.children.push_back(child);
    }
  }
  std::any built;
  if (bind(*definition, options)) within(options, [&] { built = definition->build(*this); });
  return built;
}

std::any RouteCompiler::any_bean(std::string_view reference, bool required) {
  if (take_prefix(reference, "#class:")) {
    Node declaration{.location = node_->location};
    declaration.add("type", std::string(reference));
    return build_bean(declaration, "");
  }
  if (!take_prefix(reference, "#bean:")) take_prefix(reference, "#");

  const auto found = assembly_.beans.find(reference);
  if (found == assembly_.beans.end()) {
    if (!required) return {};
    std::vector<std::string> known;
    for (const auto& entry : assembly_.beans) known.push_back(entry.first);
    const std::string near = suggest(reference, known);
    const Error missing = error(Code::bad_config, "there is no bean '{}'", printable(reference));
    if (near.empty()) {
      needs_java(missing.hint(
          "if it is a Java object, register a native bean by that name, through the C++ library"));
    } else {
      report(missing.hint(near));
    }
    return {};
  }

  Assembly::Bean& bean = found->second;
  if (bean.building) {
    report(error(Code::bad_config, "the bean '{}' refers to itself", printable(reference)));
  } else if (bean.declaration) {
    const Scoped building(bean.building, true);
    bean.object = build_bean(*std::exchange(bean.declaration, nullptr), reference);
  }
  return bean.object;
}

}  // namespace caravan
