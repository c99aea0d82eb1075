#include "languages/language.h"

#include "base/error.h"
#include "base/text.h"
#include "engine/compiler.h"
#include "engine/expressions.h"
#include "languages/jsonpath/query.h"
#include "languages/simple/parser.h"

namespace caravan {
namespace {

// Camel's short form of a filter: "a.b > 2" is "$.a[?(@.b > 2)]", and "b > 2" is "$..*[?(@.b >
// 2)]".
std::string from_easy_predicate(const std::string& text) {
  static const Regex relation(" (?:[=!<>]=|[<>]|=~|n?in|size|empty) ");
  const auto found = relation.search(text);
  if (!found || text.find("[?") != std::string::npos) return text;
  const size_t dot = text.rfind('.', found->data() - text.data());
  if (dot == std::string::npos) return "$..*[?(@." + text + ")]";
  return text.substr(0, dot) + "[?(@" + text.substr(dot) + ")]";
}

// Text stays as it is; anything else becomes its JSON.
Value as_string(const Value& value) {
  return value.is_text() || value.is_null() ? value : Value::text(value.to_json());
}

Value as_strings(const Value& value) {
  if (!value.is_list()) return as_string(value);
  List list = value.to_list();
  for (Value& item : list.edit()) item = as_string(item);
  return list;
}

class JsonPathLanguage final : public TextLanguage {
 public:
  void describe(OptionTable& table) override {
    describe_text(table, "The path.").required();
    table.add("suppressExceptions", options_.suppress_errors, "Gives null for what is missing.");
    table.add("allowSimple", allow_simple_, "Lets ${...} give a name, an index or a value.");
    table.add("allowEasyPredicate", allow_easy_, "Accepts a condition such as book.price < 20.");
    table.add("writeAsString", as_string_, "Gives each match as JSON text.");
    table.add("unpackArray", unpack_, "Gives the item of a list that has only one.");
    table.add("option", flags_,
              "DEFAULT_PATH_LEAF_TO_NULL, ALWAYS_RETURN_LIST, SUPPRESS_EXCEPTIONS or "
              "REQUIRE_PROPERTIES.");
    describe_source(table);
    describe_result(table);
  }

  ExpressionPtr expression(Compiler& compiler) override { return build(compiler, text(compiler)); }
  ExpressionPtr predicate(Compiler& compiler) override {
    return build(compiler, allow_easy_ ? from_easy_predicate(text(compiler)) : text(compiler));
  }

 private:
  void apply(const std::string& flag) {
    bool* target = flag == "DEFAULT_PATH_LEAF_TO_NULL" ? &options_.missing_leaf_is_null
                   : flag == "ALWAYS_RETURN_LIST"      ? &options_.always_list
                   : flag == "SUPPRESS_EXCEPTIONS"     ? &options_.suppress_errors
                   : flag == "REQUIRE_PROPERTIES"      ? &options_.require_names
                                                       : nullptr;
    if (target == nullptr) {
      throw error(Code::bad_config, "jsonpath does not support the option '{}'", printable(flag));
    }
    *target = true;
  }

  ExpressionPtr build(Compiler& compiler, const std::string& path) {
    for (const std::string& flag : flags_) apply(to_upper(flag));
    jsonpath::SimpleCompiler simple;
    if (allow_simple_) {
      simple = [&](std::string_view text) { return simple::Parser(compiler, text).expression(); };
    }
    const bool unpack = unpack_ && !result_type_.ends_with("List");
    return typed(compiler, expression_from([query = jsonpath::parse(path, simple),
                                            input = source(compiler), options = options_, unpack,
                                            strings = as_string_](const Exchange& exchange) {
                   Value value = input->evaluate(exchange);
                   if (value.is_null() && options.suppress_errors) return value;
                   if (!value.is_map() && !value.is_list())
                     value = Value::from_json(value.to_bytes());
                   value = jsonpath::evaluate(query, value, exchange, options);
                   if (strings) value = as_strings(value);
                   if (!unpack || !value.is_list()) return value;
                   const List list = value.to_list();
                   return list.size() == 1 ? list[0] : value;
                 }));
  }

  jsonpath::Options options_;
  std::vector<std::string> flags_;
  bool allow_simple_ = true;
  bool allow_easy_ = true;
  bool as_string_ = false;
  bool unpack_ = false;
};

}  // namespace

void add_jsonpath_language(Catalog& catalog) {
  catalog.languages.add<JsonPathLanguage>("jsonpath", "Parts of a JSON document.");
}

}  // namespace caravan
