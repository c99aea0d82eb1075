#include "languages/simple/operators.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "engine/java_types.h"
#include "languages/numbers.h"
#include "languages/simple/java_text.h"
#include "languages/simple/places.h"
#include "languages/simple/syntax.h"
#include "languages/tokens.h"

namespace caravan::simple {
namespace {

using Kind = Value::Kind;
using Test = bool (*)(const Value&, const Value&);

bool is_text(const Value& value) { return value.is_text() || value.kind() == Kind::bytes; }
Value loaded(const Value& value) {
  return value.kind() == Kind::stream ? Value::text(value.to_bytes()) : value;
}

// What a value counts as beside a boolean, where true is 1 and false is 0.
Value as_flag(const Value& value) {
  if (value.kind() == Kind::boolean) return value.to_bool() ? 1 : 0;
  return value.is_number() ? value : equals_ignoring_case(value.view(), "true") ? 1 : 0;
}

// A test of two texts that null passes only against null.
template <class Function>
bool on_texts(const Value& left, const Value& right, Function test) {
  if (left.is_null() || right.is_null()) return left.is_null() && right.is_null();
  if (is_text(left) && is_text(right)) return test(left.view(), right.view());
  return test(left.to_bytes().view(), right.to_bytes().view());
}

bool equal_in_any_case(const Value& left, const Value& right) {
  return equal(left, right) ||
         on_texts(left, right, [](auto a, auto b) { return lower_case(a) == lower_case(b); });
}

bool any_item(const Value& list, const Value& wanted, Test test) {
  const auto cursor = list.items();
  for (Value item; cursor->next(item);) {
    if (test(item, wanted)) return true;
  }
  return false;
}

bool contains(const Value& left, const Value& right) {
  if (left.is_list()) return any_item(left, right, equal);
  if (left.is_map() || left.is_number()) return equal(left, right);
  return on_texts(left, right, [](auto a, auto b) { return a.find(b) != npos; });
}

bool contains_in_any_case(const Value& left, const Value& right) {
  if (left.is_list()) return any_item(left, right, equal_in_any_case);
  if (left.is_map() || left.is_number()) return equal(left, right);
  return on_texts(left, right,
                  [](auto a, auto b) { return lower_case(a).find(lower_case(b)) != npos; });
}

template <bool (*accepts)(std::partial_ordering), bool nulls_pass>
bool ordered(const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) return nulls_pass && left.is_null() && right.is_null();
  return accepts(compare(left, right));
}
constexpr bool above(std::partial_ordering order) { return order > 0; }
constexpr bool below(std::partial_ordering order) { return order < 0; }
constexpr bool not_above(std::partial_ordering order) { return order <= 0; }
constexpr bool not_below(std::partial_ordering order) { return order >= 0; }

List range_ends(const Value& range) {
  const std::string text = range.to_string();
  const size_t dots = text.find("..");
  const auto from = number_from(text.substr(0, dots));
  const auto to = dots == npos ? std::nullopt : number_from(text.substr(dots + 2));
  if (from && to) return {*from, *to};
  throw error(Code::bad_message, "'{}' is not a range", printable(text, 60))
      .hint("write two numbers, as in '1..10'");
}

bool in_range(const Value& value, const Value& range) {
  const List ends =
      range.is_list() && range.to_list().size() == 2 ? range.to_list() : range_ends(range);
  return !value.is_null() && compare(value, ends[0]) >= 0 && compare(value, ends[1]) <= 0;
}

bool is_among(const Value& value, const Value& choices) {
  const List list = as_items(choices).to_list();
  return std::ranges::any_of(list, [&](const Value& item) { return equal(value, item); });
}

bool matches(const Value& value, const Regex& regex) {
  return !value.is_null() && regex.matches(is_text(value) ? value.view() : value.to_bytes().view());
}

bool is_of_class(const Value& value, const Value& java_class) {
  if (const auto answer = is_instance(value, java_class.to_string())) return *answer;
  throw error(Code::bad_message, "the class '{}' is unknown", printable(java_class.to_string()));
}

bool starts_with(const Value& left, const Value& right) {
  return on_texts(left, right, [](auto a, auto b) { return a.starts_with(b); });
}
bool ends_with(const Value& left, const Value& right) {
  return on_texts(left, right, [](auto a, auto b) { return a.ends_with(b); });
}

struct Operator {
  std::string_view name;
  Test test;
};

constexpr Operator operators[] = {
    {"==", equal},
    {"=~", equal_in_any_case},
    {">", ordered<above, false>},
    {">=", ordered<not_below, true>},
    {"<", ordered<below, false>},
    {"<=", ordered<not_above, true>},
    {"~~", contains_in_any_case},
    {"contains", contains},
    {"in", is_among},
    {"is", is_of_class},
    {"range", in_range},
    {"regex", [](auto& a, auto& b) { return matches(a, cached_regex(b.to_bytes())); }},
    {"equals", [](const Value& a, const Value& b) { return on_texts(a, b, std::equal_to<>()); }},
    {"startsWith", starts_with},
    {"starts with", starts_with},
    {"endsWith", ends_with},
    {"ends with", ends_with},
};

class Comparison final : public Term {
 public:
  Comparison(TermPtr left, Test test, TermPtr right, bool negated)
      : left_(std::move(left)), right_(std::move(right)), test_(test), negated_(negated) {}

  Value evaluate(const Exchange& exchange) const override { return matches(exchange); }
  bool matches(const Exchange& exchange) const override {
    Value left;
    Value right;
    // The right side may change the exchange, so only a constant lets the left be borrowed.
    if (known_ != nullptr) return test_(left_->peek(exchange, left), *known_) != negated_;
    left = left_->evaluate(exchange);
    return test_(left, right_->peek(exchange, right)) != negated_;
  }

 private:
  TermPtr left_;
  TermPtr right_;
  const Value* known_ = right_->constant();
  Test test_;
  bool negated_;
};

TermPtr class_test(const TermPtr& term, const std::string& java_class, bool negated) {
  if (const auto failure = std::dynamic_pointer_cast<const Failure>(term)) {
    return condition([=](const Exchange& exchange) {
      const Error* found = failure->find(exchange);
      return (found != nullptr && exception_distance(found->java_class(), java_class)) != negated;
    });
  }
  if (!is_instance({}, java_class)) return nullptr;
  return std::make_shared<Comparison>(term, is_of_class, literal(java_class), negated);
}

}  // namespace

bool equal(const Value& left, const Value& right) {
  if (is_text(left) && is_text(right)) {
    return left.view() == right.view() ||
           (is_whole_number(right.view()) && is_whole_number(left.view()) &&
            compare_numbers(left, right) == std::strong_ordering::equal);
  }
  if (left.is_null() || right.is_null()) return left.is_null() && right.is_null();
  if (left.kind() == Kind::stream || right.kind() == Kind::stream) {
    return equal(loaded(left), loaded(right));
  }
  if (left.kind() == right.kind() && left.kind() >= Kind::list) return left == right;
  return compare(left, right) == 0;
}

std::strong_ordering compare(const Value& left, const Value& right) {
  if (const auto order = compare_numbers(left, right)) return *order;
  if (left.kind() == Kind::stream || right.kind() == Kind::stream) {
    return compare(loaded(left), loaded(right));
  }
  if (left.kind() == Kind::boolean || right.kind() == Kind::boolean) {
    return compare(as_flag(left), as_flag(right));
  }
  return left.to_bytes().view() <=> right.to_bytes().view();
}

std::string_view leading_operator(std::string_view text) {
  if (text.starts_with("!= ")) return text.substr(0, 2);
  const size_t sign = text.starts_with('!') ? 1 : text.starts_with("not ") ? 4 : 0;
  for (const Operator& known : operators) {
    std::string_view rest = text.substr(sign);
    if (take(rest, known.name) && (rest.empty() || is_space(rest.front()))) {
      return text.substr(0, sign + known.name.size());
    }
  }
  return {};
}

std::vector<std::string> operator_names() {
  std::vector<std::string> names;
  for (const Operator& known : operators) names.emplace_back(known.name);
  return names;
}

TermPtr comparison(const TermPtr& left, std::string_view name, const TermPtr& right) {
  if (name == "!=") name = "!==";
  const bool negated = take(name, "!") || take(name, "not ");
  TermPtr prepared = right;
  if (const Value* known = right->constant()) {
    if (name == "is") return class_test(left, known->to_string(), negated);
    if (name == "in") prepared = literal(as_items(*known).to_list());
    if (name == "range") prepared = literal(range_ends(*known));
    if (name == "regex") {
      return condition([left, regex = Regex(known->to_bytes()), negated](const Exchange& exchange) {
        Value scratch;
        return matches(left->peek(exchange, scratch), regex) != negated;
      });
    }
  }
  const Test test = std::ranges::find(operators, name, &Operator::name)->test;
  return std::make_shared<Comparison>(left, test, prepared, negated);
}

TermPtr fallback(TermPtr left, TermPtr right) {
  return computed([left = std::move(left), right = std::move(right)](const Exchange& exchange) {
    Value value = left->evaluate(exchange);
    const bool lacking = value.is_null() || value == false ||
                         (value.is_text() && trim(value.view()).empty()) ||
                         (value.is_number() && equal(value, 0));
    return lacking ? right->evaluate(exchange) : value;
  });
}

TermPtr choice(TermPtr test, TermPtr yes, TermPtr no) {
  return computed(
      [test = std::move(test), yes = std::move(yes), no = std::move(no)](const Exchange& exchange) {
        return (test->matches(exchange) ? yes : no)->evaluate(exchange);
      });
}

TermPtr chain(TermPtr left, TermPtr right, bool stops_at_null) {
  return computed(
      [left = std::move(left), right = std::move(right), stops_at_null](const Exchange& exchange) {
        Value value = left->evaluate(exchange);
        if (stops_at_null && value.is_null()) return value;
        const BodySwap swap(exchange, std::move(value));
        return right->evaluate(exchange);
      });
}

TermPtr increment(TermPtr term, int step) {
  return computed([term = std::move(term), step](const Exchange& exchange) {
    const Value value = term->evaluate(exchange);
    const Value number = number_from(value.to_bytes()).value_or(value);
    const Value result = number.kind() == Kind::decimal && !is_whole_number(number.view())
                             ? Value(number.to_real() + step)
                             : Value(add_exactly(number.to_integer(), step));
    return value.is_text() ? Value(result.to_string()) : result;
  });
}

}  // namespace caravan::simple
