// Compiles name(arguments).

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "engine/compiler.h"
#include "languages/language.h"
#include "languages/simple/functions.h"
#include "languages/simple/java_text.h"
#include "languages/simple/names.h"
#include "languages/simple/path.h"
#include "languages/simple/places.h"
#include "languages/simple/syntax.h"

namespace caravan::simple {
namespace {

struct Call {
  void expect(size_t least, size_t most) const {
    if (parts.size() >= least && parts.size() <= most) return;
    const std::string range = least == most ? "" : fmt::format(" to {}", most);
    throw parser.fault(
        name, fmt::format("{} takes {}{} arguments, not {}", name, least, range, parts.size()));
  }
  TermPtr argument(size_t index) const { return parser.argument(parts[index]); }

  Parser& parser;
  std::string_view name;
  std::string_view all;
  std::vector<std::string_view> parts;
};

// The texts of replace keep their spaces, and may spell quotes as XML does.
TermPtr replacement_text(Parser& parser, std::string_view source) {
  TermPtr term = unquote(trim(source)) ? parser.argument(source) : parser.text(source);
  if (term->constant() == nullptr) return term;
  Value text = *term->constant();
  for (const auto& [entity, plain] :
       {std::pair("&quot;", "\""), std::pair("&apos;", "'"), std::pair("&empty;", "")}) {
    text = replace_text(text.to_bytes(), entity, plain);
  }
  return literal(text);
}

// Whether the only argument of split or sort is an option, and not the subject.
bool is_lone_option(const Call& call, const Terms& terms) {
  if (terms.size() != 1 || terms[0]->constant() == nullptr) return false;
  const std::string_view text = terms[0]->constant()->view();
  return call.name == "split" || (call.name == "sort" && (text == "true" || text == "false"));
}

TermPtr plain_call(const Call& call, const Function& function) {
  using enum Function::Subject;
  call.expect(function.least, function.most == UINT8_MAX ? SIZE_MAX : function.most);
  Terms terms;
  for (const std::string_view part : call.parts) {
    const bool is_test = terms.size() == (call.name == "filter" ? 1 : 0) &&
                         (function.subject == test || call.name == "filter");
    const bool is_replacement = call.name == "replace" && terms.size() < 2;
    terms.push_back(is_test          ? call.parser.test(part)
                    : is_replacement ? replacement_text(call.parser, part)
                                     : call.parser.argument(part));
  }
  if (function.subject == third && terms.size() == 3) {
    std::rotate(terms.begin(), terms.begin() + 2, terms.end());
  } else if (function.subject == third || (function.subject == test && terms.empty()) ||
             (function.subject == first && terms.size() == function.least) ||
             is_lone_option(call, terms)) {
    terms.insert(terms.begin(), body());
  }
  return computed(
      [terms, run = function.run](const Exchange& exchange) { return run({exchange, terms}); });
}

TermPtr body_as(const Call& call) {
  call.expect(1, 1);
  return converted(call.parser, body(), call.parts[0]);
}

TermPtr mandatory_body_as(const Call& call) {
  return computed([term = body_as(call)](const Exchange& exchange) {
    if (!exchange.body.is_null()) return term->evaluate(exchange);
    throw error(Code::bad_message, "the message has no body")
        .as("org.apache.camel.InvalidPayloadException");
  });
}

TermPtr convert_to(const Call& call) {
  call.expect(1, 2);
  const TermPtr subject = call.parts.size() == 2 ? call.argument(0) : body();
  return converted(call.parser, subject, call.parts.back());
}

// The header, variable or property that the first argument names.
TermPtr place(const Call& call) {
  const TermPtr key = call.argument(0);
  if (call.name.find("eader") != npos) return header(key);
  return call.name.find("ariable") != npos ? variable(call.parser.compiler(), key) : property(key);
}

TermPtr place_as(const Call& call) {
  call.expect(2, 2);
  return converted(call.parser, place(call), call.parts[1]);
}

TermPtr set_place(const Call& call) {
  call.expect(2, 3);
  TermPtr value = call.argument(call.parts.size() - 1);
  if (call.parts.size() == 3) value = converted(call.parser, value, call.parts[1]);
  return computed([target = place(call), value](const Exchange& exchange) {
    target->assign(writable(exchange), value->evaluate(exchange));
    return Value();
  });
}

TermPtr with_body(TermPtr subject, TermPtr term) {
  return computed([subject = std::move(subject), term = std::move(term)](const Exchange& exchange) {
    const BodySwap swap(exchange, subject->evaluate(exchange));
    return term->evaluate(exchange);
  });
}

// "query", or "header:name,query" and the like.
TermPtr query(const Call& call) {
  std::string_view text = trim(call.all);
  TermPtr subject = body();
  const bool is_property = take(text, "property:") || take(text, "exchangeProperty:");
  const bool is_header = !is_property && take(text, "header:");
  if (is_property || is_header || take(text, "variable:")) {
    const size_t comma = text.find(',');
    if (comma == npos) throw call.parser.fault(text, "expected ',' and a query");
    const TermPtr key = call.parser.argument(text.substr(0, comma));
    subject = is_property ? property(key)
              : is_header ? header(key)
                          : variable(call.parser.compiler(), key);
    text = trim(text.substr(comma + 1));
  }
  text = unquote(text).value_or(text);
  if (call.name != "simpleJsonpath") {
    const Value source = replace_text(Bytes(text), "\\}", "}");
    return with_body(subject, term_of(call.parser.compiler().language(call.name, source.view())));
  }
  return computed([subject, path = Path(call.parser, text)](const Exchange& exchange) {
    const Value value = subject->evaluate(exchange);
    const bool parsed = value.is_null() || value.is_map() || value.is_list();
    return path.read(parsed ? value : Value::from_json(value.to_bytes()), exchange);
  });
}

TermPtr load(const Call& call) {
  call.expect(1, 1);
  const std::string_view name = unquote(trim(call.all)).value_or(trim(call.all));
  const std::string file(name.substr(0, name.find('?')));
  if (auto content = read_resource(call.parser.compiler(), "classpath:" + file)) {
    return literal(std::move(*content));
  }
  if (name.ends_with("?optional=true")) return literal({});
  throw call.parser.fault(name, fmt::format("there is no '{}' beside the route", printable(file)));
}

TermPtr custom(const Call& call) {
  call.expect(1, 2);
  const std::string_view name = trim(call.parts[0]);
  TermPtr term = call.parser.macro(name);
  if (!term) term = bean(call.parser.compiler(), name);
  return call.parts.size() == 2 ? with_body(call.argument(1), term) : term;
}

// Functions that look at their arguments at load.
constexpr std::pair<std::string_view, TermPtr (*)(const Call&)> forms[] = {
    {"bodyAs", body_as},
    {"mandatoryBodyAs", mandatory_body_as},
    {"convertTo", convert_to},
    {"headerAs", place_as},
    {"variableAs", place_as},
    {"exchangePropertyAs", place_as},
    {"setHeader", set_place},
    {"setVariable", set_place},
    {"jsonpath", query},
    {"simpleJsonpath", query},
    {"jq", query},
    {"xpath", query},
    {"load", load},
    {"function", custom},
};

}  // namespace

TermPtr call(Parser& parser, std::string_view name, std::string_view arguments) {
  Call call{parser, name, arguments, split_arguments(arguments)};
  if (arguments == ",") call.parts = {arguments};
  if (TermPtr macro = parser.macro(name)) {
    return arguments.empty() ? macro : with_body(parser.argument(arguments), macro);
  }
  for (const auto& [known, compile] : forms) {
    if (known == name) return compile(call);
  }
  for (const auto table : {text_functions(), list_functions()}) {
    const auto found = std::ranges::find(table, name, &Function::name);
    if (found != table.end()) return plain_call(call, *found);
  }
  return nullptr;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const auto& form : forms) names.emplace_back(form.first);
  for (const auto table : {text_functions(), list_functions()}) {
    for (const Function& function : table) names.emplace_back(function.name);
  }
  return names;
}

}  // namespace caravan::simple
