// JSONPath's functions, and the relations of its filters.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "languages/jsonpath/query.h"
#include "languages/numbers.h"
#include "languages/simple/java_text.h"
#include "languages/simple/methods.h"

namespace caravan::jsonpath {
namespace {

using Subject = const Value&;
using Args = const std::vector<Value>&;
using Left = const std::optional<Value>&;

// The subject's items, followed by the arguments and theirs.
std::vector<Value> inputs(Subject subject, Args arguments) {
  std::vector<Value> all;
  const auto add = [&](const Value& value) {
    for (const Value& item : value.is_list() ? value.to_list() : List{value}) all.push_back(item);
  };
  if (subject.is_list()) add(subject);
  std::ranges::for_each(arguments, add);
  return all;
}

template <double (*reduce)(const std::vector<double>&)>
Value of_numbers(Subject subject, Args arguments) {
  std::vector<double> numbers;
  for (const Value& item : inputs(subject, arguments)) {
    if (!item.is_number()) continue;
    numbers.push_back(item.to_real());
    if (std::abs(numbers.back()) >= 0x1p53 && is_whole_number(item.to_bytes())) {
      throw error(Code::bad_message, "a JSONPath function would round {}", item.to_string());
    }
  }
  if (numbers.empty()) throw error(Code::bad_message, "a JSONPath function got no numbers");
  return reduce(numbers);
}

double sum(const std::vector<double>& all) { return std::accumulate(all.begin(), all.end(), 0.0); }
double mean(const std::vector<double>& all) { return sum(all) / static_cast<double>(all.size()); }
double largest(const std::vector<double>& all) { return std::ranges::max(all); }
double smallest(const std::vector<double>& all) { return std::ranges::min(all); }
double deviation(const std::vector<double>& all) {
  const auto count = static_cast<double>(all.size());
  const double squares = std::inner_product(all.begin(), all.end(), all.begin(), 0.0);
  return std::sqrt(squares / count - sum(all) * sum(all) / count / count);
}

Value length(Subject subject, Args arguments) {
  const Value& measured = arguments.empty() ? subject : arguments.front();
  return measured.is_list() || measured.is_map() ? simple::size_of(measured) : Value();
}

Value keys(Subject subject, Args /*arguments*/) {
  if (!subject.is_map()) return {};
  List names;
  for (const Map::Entry& entry : subject.to_map()) names.push_back(Value::text(entry.key));
  return names;
}

Value concat(Subject subject, Args arguments) {
  std::string text;
  for (const Value& item : inputs(subject, arguments)) {
    item.append_to(text);
  }
  return text;
}

Value append(Subject subject, Args arguments) {
  if (!subject.is_list()) return subject;
  List list = subject.to_list();
  for (const Value& item : arguments) list.push_back(item);
  return list;
}

Value item(Subject subject, Args arguments) {
  const int64_t at = arguments.empty() ? 0 : arguments.front().to_integer();
  return simple::item_at(subject, at < 0 ? -(at + 1) : at, at < 0);
}

constexpr Function functions[] = {
    {"length", length},
    {"size", length},
    {"sum", of_numbers<sum>},
    {"avg", of_numbers<mean>},
    {"min", of_numbers<smallest>},
    {"max", of_numbers<largest>},
    {"stddev", of_numbers<deviation>},
    {"keys", keys},
    {"concat", concat},
    {"append", append},
    {"index", item},
    {"first", [](Subject s, Args) { return simple::item_at(s, 0); }},
    {"last", [](Subject s, Args) { return simple::item_at(s, 0, true); }},
};

bool same(Left left, const Value& right) {
  if (!left) return false;
  if (!left->is_number() && !right.is_number()) return *left == right;
  return compare_numbers(*left, right) == std::strong_ordering::equal;
}

bool identical(Left left, const Value& right) {
  return same(left, right) && left->is_number() == right.is_number();
}

std::partial_ordering order(Left left, const Value& right) {
  if (left && left->is_text() && right.is_text()) return left->view() <=> right.view();
  const bool numbers = left && left->is_number() && right.is_number();
  const auto exact = numbers ? compare_numbers(*left, right) : std::nullopt;
  return exact ? *exact : std::partial_ordering::unordered;
}

bool among(Left left, const Value& list) {
  return list.is_list() &&
         std::ranges::any_of(list.to_list(), [&](const Value& item) { return same(left, item); });
}

// How many items of the left list are in the right one, and how many are not.
std::optional<std::pair<size_t, size_t>> overlap(Left left, const Value& right) {
  if (!left || !left->is_list() || !right.is_list()) return std::nullopt;
  const List items = left->to_list();
  const size_t shared =
      std::ranges::count_if(items, [&](const Value& item) { return among(item, right); });
  return std::pair(shared, items.size() - shared);
}

std::optional<Value> size_of(Left left) {
  if (left && left->is_text()) return simple::java_length(left->view());
  if (left && (left->is_list() || left->is_map())) return simple::size_of(*left);
  return std::nullopt;
}

bool contains(Left left, const Value& right) {
  if (!left || !left->is_text()) return left && among(right, *left);
  return right.is_text() && left->view().find(right.view()) != std::string_view::npos;
}

using Right = const Value&;
constexpr std::pair<std::string_view, Relation> relations[] = {
    {"==", same},
    {"!=", [](Left l, Right r) { return !same(l, r); }},
    {"===", identical},
    {"!==", [](Left l, Right r) { return !identical(l, r); }},
    {"<", [](Left l, Right r) { return order(l, r) < 0; }},
    {"<=", [](Left l, Right r) { return order(l, r) <= 0; }},
    {">", [](Left l, Right r) { return order(l, r) > 0; }},
    {">=", [](Left l, Right r) { return order(l, r) >= 0; }},
    {"in", among},
    {"nin", [](Left l, Right r) { return !among(l, r); }},
    {"subsetof", [](Left l, Right r) { return overlap(l, r) && overlap(l, r)->second == 0; }},
    {"anyof", [](Left l, Right r) { return overlap(l, r) && overlap(l, r)->first > 0; }},
    {"noneof", [](Left l, Right r) { return overlap(l, r) && overlap(l, r)->first == 0; }},
    {"all", [](Left l, Right r) { return l && overlap(r, *l) && overlap(r, *l)->second == 0; }},
    {"contains", contains},
    {"size", [](Left l, Right r) { return same(size_of(l), r); }},
    {"empty", [](Left l, Right r) { return size_of(l) && r == Value(same(size_of(l), 0)); }},
    {"exists", [](Left l, Right r) { return r == Value(l.has_value()); }},
};

}  // namespace

const Function* find_function(std::string_view name) {
  const Function* found = std::ranges::find(functions, name, &Function::name);
  return found == std::end(functions) ? nullptr : found;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const Function& function : functions) names.emplace_back(function.name);
  return names;
}

Relation find_relation(std::string_view name) {
  for (const auto& [known, relation] : relations) {
    if (known == name) return relation;
  }
  return nullptr;
}

}  // namespace caravan::jsonpath
