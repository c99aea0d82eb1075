#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "broker/selector.h"
#include "broker/selector/node.h"

namespace caravan::broker::selector {
namespace {

using Kind = Node::Kind;

constexpr size_t max_height = 200;

bool is_name_part(char c) {
  return (to_lower(c) >= 'a' && to_lower(c) <= 'z') || is_digit(c) || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  Node parse() {
    if (text_.size() > Selector::max_length) fail("it is too long");
    Node root = condition(disjunction());
    if (!trim(rest_).empty()) fail("expected AND, OR or the end");
    return root;
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    throw error(Code::bad_message, "bad selector '{}' at character {}: {}", printable(text_),
                text_.size() - rest_.size() + 1, problem)
        .as("javax.jms.InvalidSelectorException");
  }

  void skip_space() {
    while (!rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
  }

  std::string_view next_word() {
    skip_space();
    return {rest_.begin(), std::ranges::find_if_not(rest_, is_name_part)};
  }

  // A keyword in any case, or punctuation.
  bool accept(std::string_view token) {
    const std::string_view word = next_word();
    const bool found =
        is_name_part(token[0]) ? equals_ignoring_case(word, token) : rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("expected {}", token));
  }

  void adopt(Node& parent, Node child) const {
    parent.height = std::max(parent.height, child.height + 1);
    if (parent.height > max_height) fail("it is nested too deeply");
    parent.operands.push_back(std::move(child));
  }

  template <class... Nodes>
  Node make(Kind kind, Nodes... operands) const {
    Node node{kind};
    (adopt(node, std::move(operands)), ...);
    return node;
  }

  Node condition(Node node) const {
    const bool is_flag = node.kind == Kind::literal && node.value.kind() <= Value::Kind::boolean;
    if (!is_flag && node.kind != Kind::identifier && node.kind < Kind::equal) {
      fail("expected something that is true or false");
    }
    return node;
  }

  Node chain(Kind kind, std::string_view word, Node (Parser::*operand)()) {
    Node first = (this->*operand)();
    if (!accept(word)) return first;
    Node node = make(kind, condition(std::move(first)));
    do {
      adopt(node, condition((this->*operand)()));
    } while (accept(word));
    return node;
  }

  Node nested(Node (Parser::*inner)()) {
    if (++depth_ > max_height / 2) fail("it is nested too deeply");
    Node node = (this->*inner)();
    --depth_;
    return node;
  }

  Node disjunction() { return chain(Kind::logical_or, "OR", &Parser::conjunction); }
  Node conjunction() { return chain(Kind::logical_and, "AND", &Parser::negation); }
  Node negation() {
    return accept("NOT") ? make(Kind::logical_not, condition(nested(&Parser::negation)))
                         : comparison();
  }

  Node comparison() {
    Node left = sum();
    if (accept("=")) return make(Kind::equal, std::move(left), sum());
    if (accept("<>")) return make(Kind::logical_not, make(Kind::equal, std::move(left), sum()));
    if (accept("<=")) return make(Kind::less_or_equal, std::move(left), sum());
    if (accept(">=")) return make(Kind::less_or_equal, sum(), std::move(left));
    if (accept("<")) return make(Kind::less, std::move(left), sum());
    if (accept(">")) return make(Kind::less, sum(), std::move(left));

    const bool asks_null = accept("IS");
    const bool negated = accept("NOT");
    Node test;
    if (asks_null) {
      expect("NULL");
      test = make(Kind::is_null, std::move(left));
    } else if (accept("BETWEEN")) {
      test = make(Kind::between, std::move(left), sum());
      expect("AND");
      adopt(test, sum());
    } else if (accept("IN")) {
      test = list(std::move(left));
    } else if (accept("LIKE")) {
      test = like(std::move(left));
    } else {
      if (negated) fail("expected BETWEEN, IN or LIKE");
      return left;
    }
    return negated ? make(Kind::logical_not, std::move(test)) : std::move(test);
  }

  Node list(Node subject) {
    Node test = make(Kind::in, std::move(subject));
    expect("(");
    do {
      adopt(test, {.value = quoted()});
    } while (accept(","));
    expect(")");
    return test;
  }

  Node like(Node subject) {
    Node test = make(Kind::like, std::move(subject));
    const std::string pattern = quoted();
    const bool has_escape = accept("ESCAPE");
    const std::string escape = has_escape ? quoted() : "";
    if (has_escape && escape.size() != 1) fail("ESCAPE takes one ASCII character");
    for (size_t i = 0; i < pattern.size(); ++i) {
      const bool escaped = has_escape && pattern[i] == escape[0] && i + 1 < pattern.size() &&
                           ("%_" + escape).find(pattern[i + 1]) != std::string::npos;
      const auto c = static_cast<unsigned char>(pattern[escaped ? ++i : i]);
      const bool is_wild = !escaped && (c == '%' || c == '_');
      test.pattern.push_back(!is_wild ? int16_t{c} : c == '%' ? any_text : any_character);
    }
    return test;
  }

  using Operators = std::initializer_list<std::pair<std::string_view, Kind>>;
  Node arithmetic(Operators operators, Node (Parser::*operand)()) {
    Node left = (this->*operand)();
    for (;;) {
      const auto* found =
          std::ranges::find_if(operators, [&](auto& one) { return accept(one.first); });
      if (found == operators.end()) return left;
      left = make(found->second, std::move(left), (this->*operand)());
    }
  }
  Node sum() { return arithmetic({{"+", Kind::add}, {"-", Kind::subtract}}, &Parser::product); }
  Node product() {
    return arithmetic({{"*", Kind::multiply}, {"/", Kind::divide}, {"%", Kind::remainder}},
                      &Parser::term);
  }

  Node term() {
    if (accept("+")) return nested(&Parser::term);
    if (accept("-")) return make(Kind::negate, nested(&Parser::term));
    if (accept("(")) {
      Node inner = nested(&Parser::disjunction);
      expect(")");
      return inner;
    }
    if (rest_.starts_with('\'')) return {.value = quoted()};
    if (rest_.starts_with('.') || (!rest_.empty() && is_digit(rest_[0])))
      return {.value = number()};
    if (accept("TRUE")) return {.value = true};
    if (accept("FALSE")) return {.value = false};
    if (accept("NULL")) return {};

    const std::string_view name = next_word();
    const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
      return std::ranges::any_of(words,
                                 [&](auto word) { return equals_ignoring_case(name, word); });
    };
    if (is_one_of({"XPATH", "XQUERY"})) fail("XPATH and XQUERY are not supported");
    if (is_one_of({"", "AND", "OR", "NOT", "BETWEEN", "IN", "LIKE", "IS", "ESCAPE"})) {
      fail("expected a name, a number or quoted text");
    }
    rest_.remove_prefix(name.size());
    if (accept("(")) fail("functions are not supported");
    return {.kind = Kind::identifier, .value = name};
  }

  std::string quoted() {
    expect("'");
    std::string text;
    for (;;) {
      const size_t end = rest_.find('\'');
      if (end == std::string_view::npos) fail("the quote is not closed");
      text += rest_.substr(0, end);
      rest_.remove_prefix(end + 1);
      if (!rest_.starts_with('\'')) return text;
      text += '\'';
      rest_.remove_prefix(1);
    }
  }

  // Java's spellings: 10, 10L, 0x1F, 017, 1.5, 1e3.
  Value number() {
    const char* const end = rest_.data() + rest_.size();
    const bool is_hex = equals_ignoring_case(rest_.substr(0, 2), "0x");
    const int base = is_hex ? 16 : rest_[0] == '0' ? 8 : 10;
    int64_t whole = 0;
    double real = 0;
    const auto as_whole = std::from_chars(rest_.data() + (is_hex ? 2 : 0), end, whole, base);
    const auto as_real = std::from_chars(rest_.data(), end, real);
    const bool is_whole = as_whole.ec == std::errc() && as_whole.ptr >= as_real.ptr;
    if (!is_whole && as_real.ec != std::errc()) fail("expected a number");
    rest_ = {is_whole ? as_whole.ptr : as_real.ptr, end};
    if (is_whole && !rest_.empty() && to_lower(rest_[0]) == 'l') rest_.remove_prefix(1);
    return is_whole ? Value(whole) : Value(real);
  }

  const std::string_view text_;
  std::string_view rest_;
  size_t depth_ = 0;
};

}  // namespace

Node parse(std::string_view text) { return Parser(text).parse(); }

}  // namespace caravan::broker::selector
