#include "languages/language.h"

#include "base/error.h"
#include "languages/simple/operators.h"
#include "languages/simple/parser.h"

namespace caravan {
namespace {

class SimpleLanguage final : public TextLanguage {
 public:
  void describe(OptionTable& table) override {
    describe_text(table, "Text with ${functions} in it, or a condition.");
    describe_result(table);
    table.add("trimResult", trim_result_, "Drops white space around the result.");
    table.add("pretty", pretty_, "Indents a result that is JSON.");
    table.add("nested", nested_, "Not supported: a message is never evaluated.");
  }

  ExpressionPtr expression(Compiler& compiler) override {
    // Camel reads a text as a condition when the result is to be one.
    if (result_type_ == "boolean" || result_type_.ends_with("Boolean")) return predicate(compiler);
    simple::TermPtr term = compile(compiler, &simple::Parser::expression);
    const auto then = [&](std::string_view function) {
      term = simple::chain(term, simple::Parser(compiler, function).expression(), true);
    };
    if (pretty_) then("${pretty()}");
    if (trim_result_) then("${trim()}");
    return typed(compiler, term);
  }

  ExpressionPtr predicate(Compiler& compiler) override {
    return compile(compiler, &simple::Parser::predicate);
  }

 private:
  simple::TermPtr compile(Compiler& compiler, simple::TermPtr (simple::Parser::*rule)()) const {
    if (nested_) {
      throw error(Code::bad_config, "nested: true would run a message's content as an expression");
    }
    const std::string source = text(compiler);
    return (simple::Parser(compiler, source).*rule)();
  }

  bool trim_result_ = false;
  bool pretty_ = false;
  bool nested_ = false;
};

}  // namespace

void add_simple_language(Catalog& catalog) {
  catalog.languages.add<SimpleLanguage>("simple", "Camel's own language of texts and conditions.");
  catalog.languages.add<SimpleLanguage>("csimple", "The same as simple, which is compiled too.");
}

}  // namespace caravan
