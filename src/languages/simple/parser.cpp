#include "languages/simple/parser.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "engine/compiler.h"
#include "languages/numbers.h"
#include "languages/simple/java_text.h"
#include "languages/simple/names.h"
#include "languages/simple/operators.h"
#include "languages/simple/path.h"
#include "languages/simple/places.h"
#include "languages/simple/syntax.h"

namespace caravan::simple {
namespace {

// These bound the recursion of parsing and of evaluation.
constexpr int max_depth = 50;
constexpr int max_operators = 1000;

void skip_spaces(std::string_view& text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
}

// An operator has white space on both sides.
bool take_operator(std::string_view& rest, std::string_view name) {
  std::string_view after = rest;
  skip_spaces(after);
  if (after.size() == rest.size() || !take(after, name) || after.empty() || !is_space(after[0])) {
    return false;
  }
  rest = after;
  skip_spaces(rest);
  return true;
}

// Whether the inside of a function is a condition, as in ${header.a > 1 ? 'x' : 'y'}.
bool is_condition(std::string_view source) {
  if (source.starts_with("date") || source.starts_with("properties:")) return false;
  const size_t space = find_outside(source, " ");
  if (space == npos) return false;
  const std::string_view rest = trim(source.substr(space));
  return !leading_operator(rest).empty() || rest.starts_with('?') || rest.starts_with("&& ") ||
         rest.starts_with("|| ");
}

}  // namespace

std::optional<Value> keyword_value(std::string_view word) {
  if (word == "null") return Value();
  if (word == "true" || word == "false") return Value(word == "true");
  return number_from(word);
}

TermPtr Parser::whole(Rule rule) {
  std::string_view rest = source_;
  skip_spaces(rest);
  if (!take(rest, "$init{")) return (this->*rule)(source_);
  const size_t end = rest.find("}init$");
  if (end == npos) throw fault(source_, "the $init{ block has no }init$");
  Terms steps;
  for (const std::string_view line : split(rest.substr(0, end), '\n')) {
    if (!trim(line).empty() && !trim(line).starts_with("//"))
      steps.push_back(definition(trim(line)));
  }
  rest.remove_prefix(end + 6);
  if (!take(rest, "\n")) take(rest, "\r\n");
  return computed([steps, result = (this->*rule)(rest)](const Exchange& exchange) {
    for (const TermPtr& step : steps) step->evaluate(exchange);
    return result->evaluate(exchange);
  });
}

TermPtr Parser::definition(std::string_view line) {
  std::string_view rest = line;
  const std::string_view name = take(rest, "$") ? take_name(rest) : "";
  const bool is_macro = take_operator(rest, "~:=");
  if (name.empty() || !(is_macro || take_operator(rest, ":=")) || !rest.ends_with(';')) {
    throw fault(line, "expected $name := value;");
  }
  const TermPtr value = test(rest.substr(0, rest.size() - 1));
  if (is_macro) {
    macros_[name] = value;
    return literal({});
  }
  locals_[name] = variable(compiler_, literal(name));
  return computed([place = locals_[name], value](const Exchange& exchange) {
    place->assign(writable(exchange), value->evaluate(exchange));
    return Value();
  });
}

TermPtr Parser::text(std::string_view source) {
  Terms parts;
  std::string plain;
  const auto end_plain = [&] {
    if (!plain.empty()) parts.push_back(literal(std::exchange(plain, {})));
  };
  while (!source.empty()) {
    const size_t escape =
        source.size() > 1 && source[0] == '\\' ? std::string_view("ntr}").find(source[1]) : npos;
    if (escape != npos) {
      plain += "\n\t\r}"[escape];
      source.remove_prefix(2);
    } else if (const TermPtr term = take_dollar(source)) {
      end_plain();
      parts.push_back(take_suffixes(term, source));
    } else {
      plain += source.front();
      source.remove_prefix(1);
    }
  }
  end_plain();
  return concatenation(std::move(parts));
}

TermPtr Parser::test(std::string_view source) {
  std::string_view rest = trim(source);
  TermPtr left = take_comparison(rest);
  // The two operators have one precedence, and apply from left to right.
  for (;;) {
    const bool both = take_operator(rest, "&&");
    if (!both && !take_operator(rest, "||")) break;
    count_operator(rest);
    left = condition([left, right = take_comparison(rest), both](const Exchange& exchange) {
      return left->matches(exchange) == both ? right->matches(exchange) : !both;
    });
  }
  if (take_operator(rest, "?")) {
    count_operator(rest);
    const TermPtr yes = take_value(rest);
    if (!take_operator(rest, ":")) throw fault(rest, "expected ' : ' and the other value");
    return choice(left, yes, test(rest));
  }
  if (rest.empty()) return left;

  const bool spaced = is_space(rest.front());
  skip_spaces(rest);
  const std::string_view word = rest.substr(0, rest.find(' '));
  const std::string hint = !spaced         ? "an operator needs a space on each side"
                           : word == "and" ? "did you mean '&&'?"
                           : word == "or"  ? "did you mean '||'?"
                           : word == "="   ? "did you mean '=='?"
                                           : suggest(word, operator_names());
  throw fault(rest, fmt::format("expected an operator, not '{}'", printable(word, 40)))
      .hint(hint.empty() ? "an operator needs a space on each side" : hint);
}

TermPtr Parser::argument(std::string_view source) {
  const std::string_view trimmed = trim(source);
  return text(trimmed.empty() ? source : unquote(trimmed).value_or(trimmed));
}

TermPtr Parser::follow(TermPtr term, std::string_view path) {
  if (path.empty()) return term;
  if (path.find_first_of(".?[") != 0) {
    throw fault(path, fmt::format("unexpected '{}'", printable(path, 40)));
  }
  // An argument may change the exchange, so only without one is the start borrowed.
  return computed([term = std::move(term), steps = Path(*this, path),
                   borrows = path.find('{') == npos](const Exchange& exchange) {
    if (!borrows) return steps.read(term->evaluate(exchange), exchange);
    Value scratch;
    return steps.read(term->peek(exchange, scratch), exchange);
  });
}

std::string_view Parser::take_group(std::string_view& rest) const {
  const size_t opening = std::max<size_t>(opening_size(rest), 1);
  const size_t size = group_size(rest);
  if (size == npos) throw fault(rest, fmt::format("{} is never closed", rest.substr(0, opening)));
  const std::string_view content = rest.substr(opening, size - opening - 1);
  rest.remove_prefix(size);
  return content;
}

TermPtr Parser::macro(std::string_view name) const {
  const auto found = macros_.find(name);
  return found == macros_.end() ? nullptr : found->second;
}

Error Parser::fault(std::string_view at, std::string_view problem) const {
  const size_t offset = std::min<size_t>(at.data() - source_.data(), source_.size());
  const std::string_view before = source_.substr(0, offset);
  const size_t start = before.rfind('\n') + 1;
  const std::string_view line = source_.substr(start, source_.find('\n', start) - start);
  return error(Code::bad_config, "{}, at column {} of the Simple text '{}'", problem,
               java_length(before.substr(start)) + 1, printable(line))
      .as("org.apache.camel.language.simple.types.SimpleIllegalSyntaxException");
}

TermPtr Parser::java_only(std::string_view at, std::string_view what, std::string hint) const {
  compiler_.needs_java(fault(at, fmt::format("only Java has {}", what)).hint(std::move(hint)));
  return computed([](const Exchange& /*exchange*/) { return Value(); });
}

TermPtr Parser::function(std::string_view source) {
  if (++depth_ > max_depth) {
    throw fault(source, fmt::format("functions nest more than {} deep", max_depth));
  }
  TermPtr term = is_condition(source) ? test(source) : named(*this, source);
  --depth_;
  return term;
}

TermPtr Parser::take_dollar(std::string_view& rest) {
  if (opening_size(rest) > 0) return function(take_group(rest));
  std::string_view after = rest;
  if (!take(after, "$")) return nullptr;
  const std::string_view name = take_name(after);
  TermPtr term;
  if (name == "param" && chains_ > 0) {
    term = body();
  } else if (const auto local = locals_.find(name); local != locals_.end()) {
    term = local->second;
  } else if (take(after, "()")) {
    term = macro(name);
  }
  if (term) rest = after;
  return term;
}

TermPtr Parser::take_primary(std::string_view& rest) {
  if (TermPtr term = take_dollar(rest)) return term;
  if (rest.starts_with('\'') || rest.starts_with('"')) return text(take_group(rest));
  const std::string_view word =
      rest.substr(0, std::min(find_outside(rest, " "), rest.find_first_of("\t\r\n")));
  if (word.empty()) throw fault(rest, "expected a value");
  rest.remove_prefix(word.size());
  if (const auto value = keyword_value(word)) return literal(*value);
  if (word.find("..") != npos && number_from(word.substr(0, word.find("..")))) return text(word);
  if (depth_ > 0) return function(word);
  throw fault(word, fmt::format("expected a value, not '{}'", printable(word, 40)))
      .hint(word.starts_with('(') ? "Simple has no parentheses: && and || apply from left to right"
            : word.starts_with('!') ? "write ${not(...)}, or compare with false"
                                    : "put text in quotes, and a function in ${...}");
}

TermPtr Parser::take_suffixes(TermPtr term, std::string_view& rest) {
  for (;;) {
    if ((rest.starts_with("++") || rest.starts_with("--")) &&
        (rest.size() == 2 || is_space(rest[2]))) {
      term = increment(term, rest.front() == '+' ? 1 : -1);
      rest.remove_prefix(2);
    } else if (take_operator(rest, "?:")) {
      term = fallback(term, take_primary(rest));
    } else if (const bool null_safe = take_operator(rest, "?~>");
               null_safe || take_operator(rest, "~>")) {
      ++chains_;
      term = chain(term, take_primary(rest), null_safe);
      --chains_;
    } else {
      return term;
    }
    count_operator(rest);
  }
}

TermPtr Parser::take_value(std::string_view& rest) {
  TermPtr primary = take_primary(rest);
  return take_suffixes(std::move(primary), rest);
}

TermPtr Parser::take_comparison(std::string_view& rest) {
  TermPtr left = take_value(rest);
  const std::string_view name = leading_operator(trim(rest));
  if (name.empty() || !is_space(rest.front())) return left;
  if (!take_operator(rest, name)) throw fault(name, fmt::format("{} needs a value after it", name));
  const std::string_view at = rest;
  const TermPtr right = take_value(rest);
  try {
    if (TermPtr term = comparison(left, name, right)) return term;
  } catch (const Error& problem) {
    throw fault(at, problem.message()).hint(problem.hint());
  }
  return java_only(at, "the class " + right->constant()->to_string());
}

void Parser::count_operator(std::string_view at) {
  if (++operators_ <= max_operators) return;
  throw fault(at, fmt::format("there are more than {} operators", max_operators));
}

}  // namespace caravan::simple
