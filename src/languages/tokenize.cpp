#include "base/error.h"
#include "engine/compiler.h"
#include "engine/expressions.h"
#include "languages/language.h"
#include "languages/simple/parser.h"
#include "languages/tokens.h"
#include "languages/xml.h"

namespace caravan {
namespace {

struct Tokenizer final : Expression {
  Value evaluate(const Exchange& exchange) const override {
    const Value text = source->evaluate(exchange);
    const std::string opening = token->evaluate(exchange).to_string();
    Value items =
        end_token
            ? tokens_between(text, opening, end_token->evaluate(exchange).to_string(), inclusive)
            : tokens(text, separator ? *separator : Separator::from(opening, regex));
    if (skip_first) items = skip_items(items, 1);
    if (!group) return items;
    return group_items(items, group->evaluate(exchange).to_integer(),
                       joint ? joint->evaluate(exchange).to_string() : opening);
  }

  ExpressionPtr source;
  ExpressionPtr token;
  ExpressionPtr end_token;
  ExpressionPtr group;
  ExpressionPtr joint;
  std::optional<Separator> separator;  // If the token is constant.
  bool regex = false;
  bool inclusive = false;
  bool skip_first = false;
};

class TokenizeLanguage final : public TextLanguage {
 public:
  void describe(OptionTable& table) override {
    table.add("token", text_, "What separates the parts, or starts one. It may use Simple.")
        .alias("expression")
        .shorthand()
        .required();
    table.add("endToken", end_token_, "What ends a part that the token starts.");
    table.add("includeTokens", tokenizer_->inclusive, "Keeps the token and endToken in each part.");
    table.add("regex", tokenizer_->regex, "The token is a regular expression.");
    table.add("group", group_, "Joins this many parts into one. It may use Simple.");
    table.add("groupDelimiter", joint_, "What joins a group. Unset, it is the token.");
    table.add("skipFirst", tokenizer_->skip_first, "Leaves out the first part.");
    table.add("xml", xml_, "The token names an XML element, and each of those is a part.");
    table.ignore("inheritNamespaceTagName");  // A part always declares the namespaces it uses.
    describe_source(table);
    describe_result(table);
  }

  ExpressionPtr expression(Compiler& compiler) override {
    if (xml_ && (!group_.empty() || tokenizer_->skip_first)) {
      throw error(Code::bad_config, "tokenize with xml takes neither group nor skipFirst");
    }
    if (xml_) return xml_elements(source(compiler), text_);
    if (tokenizer_->inclusive && end_token_.empty()) {
      throw error(Code::bad_config, "includeTokens needs an endToken");
    }
    // White space matters here, so these are not trimmed as the Simple language's texts are.
    const auto compile = [&](const std::string& text) -> ExpressionPtr {
      return simple::Parser(compiler, text).expression();
    };
    tokenizer_->source = source(compiler);
    tokenizer_->token = compile(text_);
    if (!end_token_.empty()) tokenizer_->end_token = compile(end_token_);
    if (!group_.empty()) tokenizer_->group = compile(group_);
    if (joint_) tokenizer_->joint = compile(*joint_);
    if (const Value* token = tokenizer_->token->constant()) {
      tokenizer_->separator = Separator::from(token->view(), tokenizer_->regex);
      if (tokenizer_->separator->lines && !joint_ && token->view() != "\r\n") {
        tokenizer_->joint = constant_expression("\n");
      }
    }
    if (const Value* size = tokenizer_->group ? tokenizer_->group->constant() : nullptr) {
      group_items(List(), size->to_integer(), std::nullopt);  // Refuses a bad size at load.
    }
    return typed(compiler, tokenizer_);
  }

 private:
  std::shared_ptr<Tokenizer> tokenizer_ = std::make_shared<Tokenizer>();
  std::string end_token_;
  std::string group_;
  std::optional<std::string> joint_;
  bool xml_ = false;
};

}  // namespace

void add_tokenize_language(Catalog& catalog) {
  catalog.languages.add<TokenizeLanguage>("tokenize", "The parts of a text, read as needed.");
}

}  // namespace caravan
