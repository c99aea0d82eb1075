#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "languages/jsonpath/query.h"
#include "languages/simple/parser.h"
#include "languages/simple/syntax.h"

namespace caravan::jsonpath {
namespace {

using simple::npos;

// These bound the recursion of parsing and of evaluation.
constexpr int max_depth = 50;
constexpr size_t max_segments = 200;

class Parser {
 public:
  Parser(std::string_view text, const SimpleCompiler& simple)
      : text_(text), rest_(trim(text)), simple_(simple) {}

  Query whole() {
    if (rest_.empty() || at_function() == rest_.size()) {
      throw fault("expected a path")
          .hint("a message may give a name or a value within a path, but not the path itself");
    }
    Query query = path();
    if (!rest_.empty()) {
      throw fault("unexpected text").hint("write ['my name'] for a name that holds spaces");
    }
    return query;
  }

 private:
  Error fault(std::string_view problem) const {
    return error(Code::bad_config, "{}, at column {} of the JSONPath '{}'", problem,
                 rest_.data() - text_.data() + 1, printable(text_))
        .as("com.jayway.jsonpath.InvalidPathException");
  }

  void skip_spaces() {
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
  }
  bool take(std::string_view token) { return simple::take(rest_, token); }
  bool take_token(std::string_view token) {
    skip_spaces();
    return take(token);
  }
  void expect(std::string_view token) {
    if (!take_token(token)) throw fault(fmt::format("expected '{}'", token));
  }
  std::string_view take_until(std::string_view stops) {
    const std::string_view word = rest_.substr(0, simple::find_first_plain(rest_, stops));
    rest_.remove_prefix(word.size());
    return word;
  }
  // The size of the Simple function that comes next, or npos.
  size_t at_function() const {
    return simple_ && rest_.starts_with("${") ? simple::group_size(rest_) : npos;
  }
  void descend() {
    if (++depth_ > max_depth) throw fault(fmt::format("nesting exceeds {} levels", max_depth));
  }

  Operand text_operand(std::string_view text) const {
    if (simple_ && text.find("${") != npos) return {{}, simple_(text)};
    return {text};
  }

  Query path() {
    descend();
    const std::string_view start = rest_;
    Query query;
    query.from_root = !take("@");
    if (query.from_root && (at_function() != npos || !take("$")) && !rest_.starts_with('[')) {
      query.segments.push_back(dotted());
    }
    while (rest_.starts_with('.') || rest_.starts_with('[')) {
      const bool deep = take("..");
      if (!deep) take(".");
      query.segments.push_back(take("[") ? bracketed() : dotted());
      query.segments.back().deep = deep;
      if (query.segments.size() > max_segments) throw fault("the path is too long");
    }
    query.text = start.substr(0, start.size() - rest_.size());
    --depth_;
    return query;
  }

  Segment dotted() {
    if (take("*")) return {Segment::Kind::wildcard};
    const std::string_view name = take_until(depth_ > 1 ? ".[]() \t\r\n,<>=!&|" : ".[( ");
    if (name.empty()) throw fault("expected a name");
    if (!rest_.starts_with('(')) return {Segment::Kind::names, false, {text_operand(name)}};

    Segment segment{Segment::Kind::function};
    segment.function = find_function(name);
    if (segment.function == nullptr) {
      throw fault(fmt::format("there is no function '{}'", printable(name)))
          .hint(suggest(name, function_names()));
    }
    take("(");
    if (take_token(")")) return segment;
    do {
      segment.operands.push_back(operand());
    } while (take_token(","));
    expect(")");
    return segment;
  }

  Segment bracketed() {
    Segment segment;
    if (take_token("*")) {
      segment.kind = Segment::Kind::wildcard;
    } else if (take("?")) {
      segment.kind = Segment::Kind::filter;
      segment.filter = std::make_shared<Filter>(alternatives());
    } else if (rest_.starts_with('\'') || rest_.starts_with('"')) {
      do {
        segment.operands.push_back(quoted());
      } while (take_token(","));
    } else {
      segment.operands.push_back(index());
      segment.kind = take_token(":") ? Segment::Kind::slice : Segment::Kind::indexes;
      if (segment.kind == Segment::Kind::slice) segment.operands.push_back(index());
      while (segment.kind == Segment::Kind::indexes && take_token(",")) {
        segment.operands.push_back(index());
      }
      const auto is_absent = [](const Operand& end) {
        return end.value.is_null() && !end.expression;
      };
      if (segment.kind == Segment::Kind::indexes &&
          std::ranges::any_of(segment.operands, is_absent)) {
        throw fault("expected an index");
      }
    }
    expect("]");
    return segment;
  }

  // Null where a slice leaves an end open.
  Operand index() {
    skip_spaces();
    if (at_function() != npos) return operand();
    const std::string_view word = trim(take_until(",:]"));
    if (word.empty()) return {};
    if (const auto number = parse_integer(word)) return {*number};
    rest_ = text_.substr(word.data() - text_.data());
    throw fault("expected an index, a quoted name, * or ?(filter)");
  }

  Operand quoted() {
    skip_spaces();
    if (!rest_.starts_with('\'') && !rest_.starts_with('"')) throw fault("expected a quoted name");
    std::string text;
    for (size_t i = 1; i < rest_.size(); ++i) {
      if (rest_[i] == rest_.front()) {
        rest_.remove_prefix(i + 1);
        return text_operand(text);
      }
      const bool escaped = rest_[i] == '\\' && ++i < rest_.size();
      if (i == rest_.size()) break;
      const size_t control = escaped ? std::string_view("nrt").find(rest_[i]) : npos;
      text += control != npos ? "\n\r\t"[control] : rest_[i];
    }
    throw fault("the quote is never closed");
  }

  Operand operand() {
    skip_spaces();
    if (const size_t size = at_function(); size != npos) {
      const std::string_view source = rest_.substr(0, size);
      rest_.remove_prefix(size);
      return {{}, simple_(source), true};
    }
    if (rest_.starts_with('@') || rest_.starts_with('$')) {
      return {{}, nullptr, false, std::make_shared<Query>(path())};
    }
    if (rest_.starts_with('\'') || rest_.starts_with('"')) return quoted();
    if (take("[")) return array();
    const std::string_view start = rest_;
    if (const auto value = simple::keyword_value(take_until(" \t\r\n,)]&|<>=!"))) return {*value};
    rest_ = start;
    throw fault("expected a value").hint("put text in quotes, and start a path with @ or $");
  }

  Operand array() {
    descend();
    List items;
    if (!take_token("]")) {
      do {
        const Operand item = operand();
        if (item.expression || item.query) throw fault("a list may hold only constants");
        items.push_back(item.value);
      } while (take_token(","));
      expect("]");
    }
    --depth_;
    return {items};
  }

  Filter joined(Filter::Kind kind, std::string_view token, Filter (Parser::*part)()) {
    Filter filter{kind};
    do {
      filter.parts.push_back((this->*part)());
    } while (take_token(token));
    if (filter.parts.size() > 1) return filter;
    return std::move(filter.parts.front());
  }
  Filter alternatives() { return joined(Filter::Kind::any, "||", &Parser::requirements); }
  Filter requirements() { return joined(Filter::Kind::all, "&&", &Parser::factor); }

  Filter factor() {
    descend();
    Filter filter;
    if (take_token("!")) {
      filter = {Filter::Kind::negation, {factor()}};
    } else if (take("(")) {
      filter = alternatives();
      expect(")");
    } else {
      filter = comparison();
    }
    --depth_;
    return filter;
  }

  Filter comparison() {
    Filter filter;
    filter.left = operand();
    if (take_token("=~")) {
      filter.kind = Filter::Kind::pattern;
      filter.pattern = pattern();
      return filter;
    }
    std::string_view after = rest_;
    std::string_view name = simple::take_name(after);
    if (name.empty()) name = rest_.substr(0, rest_.find_first_not_of("<>=!"));
    if (name.empty()) return filter;
    filter.kind = Filter::Kind::relation;
    filter.relation = find_relation(to_lower(name));
    if (filter.relation == nullptr) {
      throw fault(fmt::format("there is no operator '{}'", printable(name)))
          .hint(name == "=" ? "did you mean '=='?" : "");
    }
    take(name);
    filter.right = operand();
    return filter;
  }

  Regex pattern() {
    expect("/");
    size_t end = 0;
    while (end < rest_.size() && rest_[end] != '/') end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) throw fault("the pattern is never closed");
    const std::string_view source = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    std::string flags(simple::take_name(rest_));
    std::erase_if(flags, [](char c) { return std::string_view("imsx").find(c) == npos; });
    return Regex(fmt::format("(?{}){}", flags, source));
  }

  std::string_view text_;
  std::string_view rest_;
  const SimpleCompiler& simple_;
  int depth_ = 0;
};

}  // namespace

Query parse(std::string_view text, const SimpleCompiler& simple) {
  return Parser(text, simple).whole();
}

}  // namespace caravan::jsonpath
