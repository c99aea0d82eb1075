#include "languages/language.h"

#include <fstream>
#include <iterator>

#include "base/error.h"
#include "base/text.h"
#include "engine/compiler.h"
#include "engine/expressions.h"
#include "engine/java_types.h"
#include "languages/simple/places.h"

namespace caravan {

Option& TextLanguage::describe_text(OptionTable& table, std::string_view help) {
  return table.add("expression", text_, help).shorthand();
}

void TextLanguage::describe_result(OptionTable& table) {
  table.add("resultType", result_type_, "The Java class to convert the result to.")
      .alias("resultTypeName");
  table.add("trim", trim_, "Drops white space around the expression.");
}

void TextLanguage::describe_source(OptionTable& table) {
  table.add("source", source_,
            "What to read in place of the body: header:NAME, property:NAME or variable:NAME.");
}

std::string TextLanguage::text(Compiler& compiler) const {
  constexpr std::string_view prefix = "resource:";
  const std::string_view trimmed = trim(text_);
  if (!trimmed.starts_with(prefix) || trimmed.find(':', prefix.size()) == std::string_view::npos) {
    return trim_ ? std::string(trimmed) : text_;
  }
  if (auto content = read_resource(compiler, trimmed.substr(prefix.size()))) return *content;
  throw error(Code::bad_config, "cannot read '{}'", printable(trimmed))
      .hint("write resource:file:PATH, or resource:classpath:NAME for a file beside the route");
}

ExpressionPtr TextLanguage::typed(Compiler& compiler, ExpressionPtr expression) const {
  if (result_type_.empty() || !expression) return expression;
  const Conversion convert = conversion_to(result_type_);
  if (!convert) {
    compiler.needs_java(error(Code::bad_config, "only Java can convert to {}", result_type_));
    return expression;
  }
  if (const Value* value = expression->constant()) return constant_expression(convert(*value));
  return expression_from([expression, convert](const Exchange& exchange) {
    return convert(expression->evaluate(exchange));
  });
}

ExpressionPtr TextLanguage::source(Compiler& compiler) const {
  if (source_.empty() || source_ == "body") return simple::body();
  const size_t colon = source_.find(':');
  const std::string kind = source_.substr(0, colon);
  const simple::TermPtr name = simple::literal(source_.substr(colon + 1));
  if (kind == "header") return simple::header(name);
  if (kind == "property" || kind == "exchangeProperty") return simple::property(name);
  return simple::variable(compiler, kind == "variable" ? name : simple::literal(source_));
}

std::optional<std::string> read_resource(Compiler& compiler, std::string_view name) {
  std::string path(name.substr(name.find(':') + 1));
  if (name.starts_with("classpath:")) {
    const std::string& route_file = compiler.node().location.file;
    path = "./" + path;
    path.insert(0, route_file.substr(0, route_file.rfind('/') + 1));
  } else if (!name.starts_with("file:")) {
    return std::nullopt;
  }
  std::ifstream file(path, std::ios::binary);
  file.peek();  // Opening a folder succeeds; reading it does not.
  if (file.fail()) return std::nullopt;
  return std::string(std::istreambuf_iterator<char>(file), {});
}

}  // namespace caravan
