extern "C" {
#include <jq.h>
}

#include "base/error.h"
#include "base/text.h"
#include "engine/compiler.h"
#include "engine/expressions.h"
#include "engine/plan.h"
#include "languages/language.h"

namespace caravan {
namespace {

// libjq holds numbers as doubles, and would silently round a longer integer.
void refuse_long_integers(std::string_view json) {
  constexpr int64_t exact = int64_t{1} << 53;
  for (size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') {
      while (json[++i] != '"') i += json[i] == '\\' ? 1 : 0;
    } else if (is_digit(json[i])) {
      const std::string_view number = json.substr(i, json.find_first_of(",]}", i) - i);
      i += number.size();
      if (number.size() > 15 && number.find_first_of(".eE") == std::string_view::npos &&
          parse_integer(number).value_or(INT64_MAX) > exact) {
        throw error(Code::bad_message, "jq would round the number {}", printable(number))
            .hint("use jsonpath or simple, which keep every digit");
      }
    }
  }
}

std::string take_text(jv value) {
  if (jv_get_kind(value) != JV_KIND_STRING) value = jv_dump_string(value, 0);
  std::string text(jv_string_value(value), jv_string_length_bytes(jv_copy(value)));
  jv_free(value);
  return text;
}

class Jq final : public Expression {
 public:
  Jq(const std::string& program, ExpressionPtr source) : source_(std::move(source)) {
    reads_exchange_ = program.find("header(") != std::string::npos ||
                      program.find("property(") != std::string::npos ||
                      program.find("variable(") != std::string::npos;
    std::string problem;
    jq_set_error_cb(
        state_.get(),
        [](void* first, jv message) {
          std::string text = take_text(message);
          if (static_cast<std::string*>(first)->empty())
            *static_cast<std::string*>(first) = std::move(text);
        },
        &problem);
    const std::string whole =
        ". as [$__body, $__h, $__p, $__v] | def header($n): $__h[$n | ascii_downcase]; def "
        "header($n; $d): header($n) // $d;"
        "def property($n): $__p[$n]; def property($n; $d): property($n) // $d; def variable($n): "
        "$__v[$n];"
        "def constant($c): $c; def body: $__body | tojson; $__body | (\n" +
        program + "\n)";
    const bool compiled = jq_compile(state_.get(), whole.c_str()) != 0;
    jq_set_error_cb(state_.get(), nullptr, nullptr);
    if (!compiled)
      throw error(Code::bad_config, "bad jq: {}",
                  printable(problem.substr(0, problem.find(" at <top-level>"))));
  }

  Value evaluate(const Exchange& exchange) const override {
    const Value given = source_->evaluate(exchange);
    List input{given.is_map() || given.is_list() || given.is_null()
                   ? given
                   : Value::from_json(given.to_bytes())};
    if (reads_exchange_) {
      Map headers;
      for (const auto& [name, value] : exchange.headers) headers.set(to_lower(name), value);
      input.edit().insert(input.edit().end(), {headers, exchange.properties, exchange.variables});
    }
    const Bytes json = Value(input).to_json();
    refuse_long_integers(json);
    jq_start(state_.get(), jv_parse_sized(json.data(), static_cast<int>(json.size())), 0);

    List results;
    jv next;
    while (jv_is_valid(next = jq_next(state_.get())) != 0)
      results.push_back(Value::from_json(Bytes(take_text(jv_dump_string(next, 0)))));
    if (jv_invalid_has_msg(jv_copy(next)) != 0)
      throw error(Code::bad_message, "jq: {}", printable(take_text(jv_invalid_get_msg(next))));
    jv_free(next);
    return results.size() > 1 ? Value(results) : results.empty() ? Value() : results[0];
  }

 private:
  std::unique_ptr<jq_state, void (*)(jq_state*)> state_{
      jq_init(), [](jq_state* state) { jq_teardown(&state); }};
  ExpressionPtr source_;
  bool reads_exchange_ = false;
};

class JqLanguage final : public TextLanguage {
 public:
  void describe(OptionTable& table) override {
    describe_text(
        table, "A jq program; header(name), property(name) and variable(name) read the exchange.")
        .required();
    describe_result(table);
    describe_source(table);
  }
  ExpressionPtr expression(Compiler& compiler) override {
    ExpressionPtr program = std::make_shared<Jq>(text(compiler), source(compiler));
    // As Jackson's nodes do, an object or array prints as JSON.
    return typed(compiler, compiler.plan().name == "split"
                               ? program
                               : expression_from([program](const Exchange& exchange) {
                                   const Value result = program->evaluate(exchange);
                                   return result.is_map() || result.is_list()
                                              ? Value::text(result.to_json())
                                              : result;
                                 }));
  }
  ExpressionPtr predicate(Compiler& compiler) override {
    return std::make_shared<Jq>(text(compiler), source(compiler));
  }
};

}  // namespace

void add_jq_language(Catalog& catalog) {
  catalog.languages.add<JqLanguage>("jq", "Selects from JSON and reshapes it.");
}

}  // namespace caravan
