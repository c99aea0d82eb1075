// The languages that only name a value, and the list of all the others.

#include "base/error.h"
#include "engine/compiler.h"
#include "engine/expressions.h"
#include "languages/language.h"
#include "languages/simple/places.h"
#include "languages/xml.h"

namespace caravan {

void add_jq_language(Catalog& catalog);

namespace {

class ConstantLanguage final : public TextLanguage {
 public:
  void describe(OptionTable& table) override {
    describe_text(table, "The value.");
    describe_result(table);
  }
  ExpressionPtr expression(Compiler& compiler) override {
    return typed(compiler, constant_expression(text(compiler)));
  }
};

class NameLanguage : public TextLanguage {
 public:
  void describe(OptionTable& table) override {
    describe_text(table, "The name.").required();
    describe_result(table);
  }
  ExpressionPtr expression(Compiler& compiler) final { return typed(compiler, find(compiler)); }

 protected:
  virtual ExpressionPtr find(Compiler& compiler) = 0;
  simple::TermPtr name(Compiler& compiler) const {
    return simple::term_of(compiler.simple(text(compiler)));
  }
};

class HeaderLanguage final : public NameLanguage {
  ExpressionPtr find(Compiler& compiler) override { return simple::header(name(compiler)); }
};

class PropertyLanguage final : public NameLanguage {
  ExpressionPtr find(Compiler& compiler) override { return simple::property(name(compiler)); }
};

class VariableLanguage final : public NameLanguage {
  ExpressionPtr find(Compiler& compiler) override {
    return simple::variable(compiler, name(compiler));
  }
};

class RefLanguage final : public NameLanguage {
  ExpressionPtr find(Compiler& compiler) override { return simple::bean(compiler, text(compiler)); }
};

class MethodLanguage final : public NameLanguage {
 public:
  void describe(OptionTable& table) override {
    table.add("ref", text_, "The expression's name in the registry.").shorthand();
    table.add("method", method_, "Prefers an expression registered as REF.METHOD.");
    table.add("beanType", java_class_, "The Java class that a registered expression is named for.");
    describe_result(table);
    table.ignore("scope validate");
  }

 private:
  ExpressionPtr find(Compiler& compiler) override {
    if (text_.empty() && java_class_.empty()) {
      throw error(Code::bad_config, "method needs the option 'ref'");
    }
    const std::string name = text_.empty() ? "#class:" + java_class_ : text(compiler);
    return simple::bean(compiler, method_.empty() ? name : name + "?method=" + method_);
  }

  std::string method_;
  std::string java_class_;
};

}  // namespace

void add_languages(Catalog& catalog) {
  auto& shelf = catalog.languages;
  shelf.add<ConstantLanguage>("constant", "A fixed value.");
  shelf.add<HeaderLanguage>("header", "A header of the message.");
  shelf.add<PropertyLanguage>("exchangeProperty", "A property of the exchange.");
  shelf.add<VariableLanguage>("variable", "A variable.");
  shelf.add<RefLanguage>("ref", "An expression from the registry.");
  shelf.add<MethodLanguage>("method",
                            "An expression from the registry, in place of a Java method.");
  add_jq_language(catalog);
  add_xml_languages(catalog);
  add_jsonpath_language(catalog);
  add_simple_language(catalog);
  add_tokenize_language(catalog);
}

}  // namespace caravan
