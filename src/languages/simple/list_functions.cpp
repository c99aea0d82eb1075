// Functions of lists, maps, numbers and conditions.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "languages/numbers.h"
#include "languages/simple/functions.h"
#include "languages/simple/methods.h"
#include "languages/simple/operators.h"
#include "languages/tokens.h"

namespace caravan::simple {
namespace {

using enum Function::Subject;
using Args = const Arguments&;

std::vector<Value> flattened(Args args) {
  std::vector<Value> items;
  for (size_t i = 0; i < args.size(); ++i) {
    for (const Value& item : as_items(args[i]).to_list()) items.push_back(item);
  }
  return items;
}

Value make_list(Args args) {
  List list;
  for (size_t i = 0; i < args.size(); ++i) list.push_back(args[i]);
  return list;
}

Value make_map(Args args) {
  if (args.size() % 2 != 0) throw error(Code::bad_message, "map needs a value for each key");
  Map map;
  for (size_t i = 0; i < args.size(); i += 2) map.set(args.text(i), args[i + 1]);
  return map;
}

Value make_empty(Args args) {
  const std::string kind = to_lower(args.text(0));
  if (kind == "string") return "";
  if (kind == "map") return Map();
  if (kind == "list" || kind == "set") return List();
  throw error(Code::bad_message, "there is no empty '{}'", printable(kind))
      .hint("write string, list, set or map");
}

Value distinct(Args args) {
  std::unordered_set<std::string> seen;
  List list;
  for (const Value& item : flattened(args)) {
    if (seen.insert(std::string(item.kind_name()) + item.to_string()).second) list.push_back(item);
  }
  return list;
}

Value reversed(Args args) {
  std::vector<Value> items = flattened(args);
  std::ranges::reverse(items);
  return List(std::move(items));
}

Value shuffled(Args args) {
  std::vector<Value> items = flattened(args);
  for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random_number() % i]);
  return List(std::move(items));
}

// Numbers come first, by size; the rest follow by their text.
Value sorted(Args args) {
  List list = as_items(args[0]).to_list();
  const auto is_number = [](const Value& value) {
    return value.is_number() && compare_numbers(value, value);
  };
  std::ranges::sort(list.edit(), [&](const Value& left, const Value& right) {
    if (is_number(left) != is_number(right)) return is_number(left);
    if (is_number(left)) return compare(left, right) < 0;
    return left.to_bytes().view() < right.to_bytes().view();
  });
  if (args.size() > 1 && args[1].to_bool()) std::ranges::reverse(list.edit());
  return list;
}

Value join(Args args) {
  const Bytes separator = args.text(1, ",");
  const Bytes prefix = args.text(2);
  std::string out;
  const List items = as_items(args[0]).to_list();
  for (const Value& item : items) {
    if (&item != items.begin()) out += separator.view();
    item.append_to(out += prefix.view());
  }
  return out;
}

template <bool filters>
Value for_each(Args args) {
  List results;
  for (const Value& item : as_items(args[0]).to_list()) {
    const BodySwap swap(args.exchange, item);
    if (!filters || args.terms[1]->matches(args.exchange)) {
      results.push_back(filters ? item : args[1]);
    }
  }
  return results;
}

// Java changes a list or map where it is held, so the result is written back there.
Value stored(Args args, Value changed) {
  args.terms[0]->assign(writable(args.exchange), changed);
  return changed;
}

Value list_add(Args args) {
  const Value given = args[0];
  List list = given.is_null() ? List() : given.to_list();
  list.push_back(args[1]);
  return stored(args, list);
}

Value list_remove(Args args) {
  List list = args[0].to_list();
  std::vector<Value>& items = list.edit();
  const Bytes wanted = args.text(1);
  int64_t index = std::ranges::find(items, wanted, &Value::to_bytes) - items.begin();
  index = wanted == std::string_view("last") ? std::ssize(items) - 1
                                             : parse_integer(wanted).value_or(index);
  if (index >= 0 && index < std::ssize(items)) items.erase(items.begin() + index);
  return stored(args, list);
}

Value map_add(Args args) {
  const Value given = args[0];
  Map map = given.is_null() ? Map() : given.to_map();
  map.set(args.text(1), args[2]);
  return stored(args, map);
}

Value map_remove(Args args) {
  Map map = args[0].to_map();
  map.erase(args.text(1));
  return stored(args, map);
}

Value size(Args args) {
  const Value value = args[0];
  if (value.is_list() || value.is_map()) return size_of(value);
  return value.kind() == Value::Kind::bytes ? value.view().size() : value.is_null() ? 0 : 1;
}

// Camel's arithmetic is on whole numbers, and passes over what is no number.
template <int64_t (*reduce)(const std::vector<int64_t>&)>
Value of_numbers(Args args) {
  std::vector<int64_t> numbers;
  for (const Value& item : flattened(args)) {
    if (const auto number = number_from(trim(item.to_bytes()))) {
      numbers.push_back(number->to_integer());
    }
  }
  return numbers.empty() ? Value() : reduce(numbers);
}
int64_t sum(const std::vector<int64_t>& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), int64_t{0}, add_exactly);
}
int64_t average(const std::vector<int64_t>& numbers) { return sum(numbers) / std::ssize(numbers); }
int64_t largest(const std::vector<int64_t>& numbers) { return std::ranges::max(numbers); }
int64_t smallest(const std::vector<int64_t>& numbers) { return std::ranges::min(numbers); }

template <int direction>
Value rounded(Args args) {
  Value value = args[0];
  if (value.is_null()) return value;
  const int64_t whole = number_from(value.to_bytes()).value_or(value).to_integer();
  const auto order = compare(value, whole);
  return add_exactly(whole, (direction > 0 ? order > 0 : order < 0) ? direction : 0);
}

Value absolute(Args args) {
  Value value = args[0];
  if (value.is_null()) return value;
  const int64_t number = value.to_integer();
  return number < 0 ? add_exactly(-(number + 1), 1) : number;
}

// The start and the length of "(to)" or "(from, to)".
std::pair<int64_t, uint64_t> span(Args args, int64_t default_start) {
  const int64_t from = args.size() > 1 ? args.integer(0) : default_start;
  const int64_t to = args.integer(args.size() - 1);
  return {from, to > from ? static_cast<uint64_t>(to) - static_cast<uint64_t>(from) : 0};
}

Value pick(Args args) {
  const auto [from, length] = span(args, 0);
  if (length == 0) throw error(Code::bad_message, "random needs a maximum above its minimum");
  return static_cast<uint64_t>(from) + random_number() % length;
}

Value range(Args args) {
  const auto [from, length] = span(args, 1);
  if (length > Value::max_in_memory / sizeof(Value)) {
    throw error(Code::bad_message, "a range of {} numbers is too long", length);
  }
  List list;
  for (uint64_t i = 0; i < length; ++i) list.push_back(from + i);
  return list;
}

Value fail(Args args) {
  throw Error(Code::bad_message, args.text(0).str())
      .as(args.text(1, "java.lang.IllegalArgumentException").str());
}

Value check(Args args) {
  if (args.terms[0]->matches(args.exchange)) return {};
  throw Error(Code::bad_message, args.text(1).str())
      .as("org.apache.camel.language.simple.SimpleAssertionException");
}

constexpr uint8_t any = UINT8_MAX;

constexpr Function table[] = {
    {"list", none, 0, any, make_list},
    {"map", none, 0, any, make_map},
    {"createEmpty", none, 1, 1, make_empty},
    {"newEmpty", none, 1, 1, make_empty},
    {"empty", none, 1, 1, make_empty},
    {"distinct", first, 0, any, distinct},
    {"reverse", first, 0, any, reversed},
    {"shuffle", first, 0, any, shuffled},
    {"sort", first, 0, 2, sorted},
    {"join", third, 0, 3, join},
    {"forEach", none, 2, 2, for_each<false>},
    {"filter", none, 2, 2, for_each<true>},
    {"collate", first, 1, 1, [](Args a) { return group_items(as_items(a[0]), a.integer(1), {}); }},
    {"skip", first, 1, 1, [](Args a) { return skip_items(as_items(a[0]), a.integer(1)); }},
    {"listAdd", first, 1, 2, list_add},
    {"listRemove", first, 1, 2, list_remove},
    {"mapAdd", first, 2, 3, map_add},
    {"mapRemove", first, 1, 2, map_remove},
    {"size", first, 0, 1, size},
    {"sum", first, 0, any, of_numbers<sum>},
    {"average", first, 0, any, of_numbers<average>},
    {"max", first, 0, any, of_numbers<largest>},
    {"min", first, 0, any, of_numbers<smallest>},
    {"abs", first, 0, 1, absolute},
    {"ceil", first, 0, 1, rounded<1>},
    {"floor", first, 0, 1, rounded<-1>},
    {"random", none, 1, 2, pick},
    {"range", none, 1, 2, range},
    {"not", test, 0, 1, [](Args a) -> Value { return !a.terms[0]->matches(a.exchange); }},
    {"iif", test, 3, 3, [](Args a) { return a[a.terms[0]->matches(a.exchange) ? 1 : 2]; }},
    {"assert", test, 2, 2, check},
    {"throwException", none, 1, 2, fail},
};

}  // namespace

std::span<const Function> list_functions() { return table; }

}  // namespace caravan::simple
