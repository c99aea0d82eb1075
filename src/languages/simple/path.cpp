#include "languages/simple/path.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "languages/numbers.h"
#include "languages/simple/methods.h"
#include "languages/simple/parser.h"
#include "languages/simple/syntax.h"

namespace caravan::simple {
namespace {

// What follows "get" or "is" in a getter's name; otherwise empty.
std::string_view property_of(std::string_view name) {
  const bool getter = (take(name, "get") || take(name, "is")) && !name.empty();
  return getter && to_lower(name.front()) != name.front() ? name : std::string_view();
}

std::vector<std::string> spellings_of(std::string_view property) {
  std::string camel(property);
  camel[0] = to_lower(camel[0]);
  std::string snake;
  for (const char c : camel) snake.append(to_lower(c) != c ? "_" : "") += to_lower(c);
  return {camel, snake, std::string(property)};
}

TermPtr method_argument(Parser& parser, std::string_view text) {
  const std::optional<Value> value = keyword_value(trim(text));
  return value ? literal(*value) : parser.argument(text);
}

}  // namespace

struct Path::Step {
  Step(Parser& parser, std::string_view& rest) {
    const std::string_view start = rest;
    null_safe = take(rest, "?");
    take(rest, ".");
    rest.starts_with('[') ? parse_index(parser, rest) : parse_member(parser, rest);
    source = start.substr(0, start.size() - rest.size());
  }

  void parse_index(Parser& parser, std::string_view& rest) {
    key = parser.argument(parser.take_group(rest));
    if (const Value* known = key->constant()) fields = {known->to_string()};
  }

  void parse_member(Parser& parser, std::string_view& rest) {
    const std::string_view name = rest.substr(0, find_first_plain(rest, ".?[( "));
    if (name.empty()) throw parser.fault(rest, "expected a name or [key]");
    rest.remove_prefix(name.size());
    if (name.find('{') != npos) {
      key = parser.text(name);
      return;
    }
    const bool called = rest.starts_with('(');
    if (called) {
      for (const std::string_view text : split_arguments(trim(parser.take_group(rest)))) {
        arguments.push_back(method_argument(parser, text));
      }
    }
    std::vector<std::string> known;
    for (const Method& method : methods()) {
      known.emplace_back(method.name);
      const std::string_view property = property_of(method.name);
      const bool named = method.name == name ||
                         (!called && !property.empty() && spellings_of(property)[0] == name);
      if (named && arguments.size() >= method.least && arguments.size() <= method.most) {
        candidates.push_back(&method);
      }
    }
    if (arguments.empty() && !property_of(name).empty()) fields = spellings_of(property_of(name));
    if (!called) fields.emplace(fields.begin(), name);
    if (candidates.empty() && fields.empty()) {
      parser.java_only(name, fmt::format("the method {} with {} arguments", name, arguments.size()),
                       std::ranges::count(known, name) > 0 ? "" : suggest(name, known));
    }
  }

  Value apply(const Value& value, const Exchange& exchange) const {
    if (key) return index(value, exchange);
    if (value.stream() != nullptr) return apply(Value::text(value.to_bytes()), exchange);
    const auto method = std::ranges::find_if(
        candidates, [&](const Method* candidate) { return candidate->suits(value); });
    if (method != candidates.end()) return (*method)->call(value, {exchange, arguments});
    if (!value.is_map() || fields.empty()) throw lacking(value);
    for (const std::string& name : fields) {
      if (Value found = value[name]; !found.is_null()) return found;
    }
    return {};
  }

  Value index(const Value& value, const Exchange& exchange) const {
    if (value.is_map() && !fields.empty()) return value[fields.front()];
    const Bytes text = key->evaluate(exchange).to_bytes();
    if (value.is_map()) return value[text];
    std::string_view rest = text;
    const bool from_end = take(rest, "last-") || take(rest, "last");
    const auto position = from_end && rest.empty() ? 0 : parse_integer(trim(rest));
    if (!value.is_list() || !position) throw lacking(value);
    return item_at(value, *position, from_end);
  }

  Error lacking(const Value& value) const {
    const bool unparsed = value.view().starts_with('{') || value.view().starts_with('[');
    return error(Code::bad_message, "cannot read '{}' of {}", source, value.kind_name())
        .hint(value.is_null() ? "write ?. to get null instead"
              : unparsed      ? "unmarshal the JSON first"
                              : "")
        .as("org.apache.camel.language.bean.RuntimeBeanExpressionException");
  }

  std::string source;
  bool null_safe = false;
  TermPtr key;
  std::vector<std::string> fields;  // The keys to try in a map.
  std::vector<const Method*> candidates;
  Terms arguments;
};

Path::Path(Compiler& compiler, std::string_view text) {
  Parser parser(compiler, text);
  *this = Path(parser, text);
}

Path::Path(Parser& parser, std::string_view text) {
  auto steps = std::make_shared<std::vector<Step>>();
  while (!text.empty()) steps->emplace_back(parser, text);
  steps_ = std::move(steps);
}

Value Path::read(const Value& start, const Exchange& exchange) const {
  if (start.is_null() || steps_->empty()) return start;
  Value value = steps_->front().apply(start, exchange);
  for (auto step = steps_->begin() + 1; step != steps_->end(); ++step) {
    if (value.is_null() && step->null_safe) break;
    if (value.is_null()) throw step->lacking(value);
    value = step->apply(value, exchange);
  }
  return value;
}

}  // namespace caravan::simple
