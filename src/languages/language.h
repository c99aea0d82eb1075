#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/catalog.h"

namespace caravan {

// What most languages share: a source text, and a type to convert the result to.
class TextLanguage : public LanguageDefinition {
 protected:
  Option& describe_text(OptionTable& table, std::string_view help);
  void describe_result(OptionTable& table);
  // For languages that read a document, by default the body.
  void describe_source(OptionTable& table);

  // Trimmed, or read from the file that "resource:file:PATH" names.
  std::string text(Compiler& compiler) const;
  ExpressionPtr typed(Compiler& compiler, ExpressionPtr expression) const;
  ExpressionPtr source(Compiler& compiler) const;

  std::string text_;
  std::string result_type_;

 private:
  std::string source_;
  bool trim_ = true;
};

// The content of "file:PATH", or of "classpath:PATH", which is looked for beside the route file.
std::optional<std::string> read_resource(Compiler& compiler, std::string_view name);

void add_jsonpath_language(Catalog& catalog);
void add_simple_language(Catalog& catalog);
void add_tokenize_language(Catalog& catalog);

}  // namespace caravan
