#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "languages/jsonpath/query.h"
#include "languages/simple/parser.h"

namespace caravan::jsonpath {
namespace {

using Kind = Segment::Kind;
using Segments = std::span<const Segment>;

bool is_container(const Value& value) { return value.is_map() || value.is_list(); }

bool picks_one(const Segment& segment) {
  return !segment.deep && (segment.kind == Kind::names || segment.kind == Kind::function ||
                           (segment.kind == Kind::indexes && segment.operands.size() == 1));
}

// Unlike operator[], tells a member that is null from none.
std::optional<Value> member(const Value& map, std::string_view name) {
  Value value = map[name];
  if (value.is_null() && map.to_map().find(name) == nullptr) return std::nullopt;
  return value;
}

template <class Visit>
void for_each_child(const Value& value, Visit visit) {
  if (value.is_map()) {
    for (const Map::Entry& entry : value.to_map()) visit(entry.value);
  } else if (value.is_list()) {
    const auto cursor = value.items();
    for (Value item; cursor->next(item);) visit(item);
  }
}

// One query's run over one document.
class Run {
 public:
  Run(const Value& root, const Exchange& exchange, const Options& options)
      : root_(root), exchange_(exchange), options_(options) {}

  // Nothing if the document lacks what the query names.
  std::optional<Value> answer(const Query& query, const Value& current) {
    const Value& start = query.from_root ? root_ : current;
    const Segments all = query.segments;
    Matches matches;
    // After a scan, a function takes all matches together.
    if (!all.empty() && all.back().kind == Kind::function &&
        std::ranges::any_of(all, &Segment::deep)) {
      walk(all.first(all.size() - 1), start, true, matches);
      const bool one_list = matches.values.size() == 1 && matches.values[0].is_list();
      return call(all.back(), one_list ? matches.values[0] : List(std::move(matches.values)));
    }
    walk(all, start, true, matches);
    if (matches.broken) return std::nullopt;
    if (!query.definite()) return List(std::move(matches.values));
    if (matches.values.empty()) return std::nullopt;
    return std::move(matches.values.front());
  }

 private:
  struct Matches {
    std::vector<Value> values;
    bool broken = false;  // A step that had to match did not.
  };

  // `sure` says that every step so far named one value.
  void walk(Segments path, const Value& value, bool sure, Matches& matches) {
    if (path.empty()) return matches.values.push_back(value);
    if (!path.front().deep) return step(path, value, sure, matches);
    // A filter meets the items of a list when the scan reaches them.
    if (path.front().kind != Kind::filter || value.is_map()) step(path, value, false, matches);
    for_each_child(value, [&](const Value& child) {
      if (is_container(child)) walk(path, child, false, matches);
    });
  }

  void step(Segments path, const Value& value, bool sure, Matches& matches) {
    const Segment& segment = path.front();
    const auto next = [&](const Value& child) {
      walk(path.subspan(1), child, sure && picks_one(segment), matches);
    };
    if (segment.kind == Kind::function) return next(call(segment, value));
    const bool fits = segment.kind == Kind::names      ? value.is_map()
                      : segment.kind >= Kind::wildcard ? is_container(value)
                                                       : value.is_list();
    if (!fits) {
      matches.broken |= sure && segment.kind != Kind::wildcard;
    } else if (segment.kind == Kind::names) {
      pick_names(path, value, sure, matches);
    } else if (segment.kind == Kind::wildcard) {
      for_each_child(value, next);
    } else if (segment.kind == Kind::filter) {
      const auto offer = [&](const Value& item) {
        if (holds(*segment.filter, item)) next(item);
      };
      value.is_map() ? offer(value) : for_each_child(value, offer);
    } else {
      for (const Value& item : pick_items(segment, value.to_list())) next(item);
    }
  }

  void pick_names(Segments path, const Value& map, bool sure, Matches& matches) {
    const Segment& segment = path.front();
    const bool is_leaf = path.size() == 1;
    const bool merges = is_leaf && segment.operands.size() > 1;
    Map merged;
    for (const Operand& operand : segment.operands) {
      const Bytes name = value_of(operand, map).value_or(Value()).to_bytes();
      std::optional<Value> found = member(map, name);
      if (!found && is_leaf && options_.missing_leaf_is_null) found.emplace();
      if (!found) {
        matches.broken |= (sure && !merges) || (options_.require_names && !segment.deep);
      } else if (merges) {
        merged.set(name, *found);
      } else {
        walk(path.subspan(1), *found, sure && segment.operands.size() == 1, matches);
      }
    }
    if (merges && (!segment.deep || merged.size() == segment.operands.size())) {
      matches.values.emplace_back(merged);
    }
  }

  std::vector<Value> pick_items(const Segment& segment, const List& list) {
    const int64_t size = std::ssize(list);
    const auto position = [&](const Operand& operand, int64_t open) {
      const Value given = value_of(operand, list).value_or(Value());
      const int64_t index = given.is_null() ? open : given.to_integer();
      return index < 0 ? index + size : index;
    };
    if (segment.kind == Kind::slice) {
      const int64_t from = std::clamp<int64_t>(position(segment.operands[0], 0), 0, size);
      const int64_t to = std::clamp(position(segment.operands[1], size), from, size);
      return {list.begin() + from, list.begin() + to};
    }
    std::vector<Value> items;
    for (const Operand& operand : segment.operands) {
      const int64_t index = position(operand, size);
      if (index >= 0 && index < size) items.push_back(list[index]);
    }
    return items;
  }

  Value call(const Segment& segment, const Value& subject) {
    std::vector<Value> arguments;
    for (const Operand& operand : segment.operands) {
      arguments.push_back(value_of(operand, subject).value_or(Value()));
    }
    return segment.function->apply(subject, arguments);
  }

  std::optional<Value> value_of(const Operand& operand, const Value& current) {
    if (operand.expression) {
      const Value value = operand.expression->evaluate(exchange_);
      if (!operand.unquoted) return Value::text(value.to_bytes());
      return value.is_text() ? simple::keyword_value(value.view()).value_or(value) : value;
    }
    if (!operand.query) return operand.value;
    if (!operand.query->from_root) return answer(*operand.query, current);
    // Asking again for each item would take quadratic time.
    const auto known = from_root_.find(operand.query.get());
    if (known != from_root_.end()) return known->second;
    return from_root_[operand.query.get()] = answer(*operand.query, current);
  }

  bool holds(const Filter& filter, const Value& item) {
    const auto part_holds = [&](const Filter& part) { return holds(part, item); };
    if (filter.kind == Filter::Kind::all) return std::ranges::all_of(filter.parts, part_holds);
    if (filter.kind == Filter::Kind::any) return std::ranges::any_of(filter.parts, part_holds);
    if (filter.kind == Filter::Kind::negation) return !part_holds(filter.parts.front());

    const std::optional<Value> left = value_of(filter.left, item);
    if (filter.kind == Filter::Kind::relation) {
      const std::optional<Value> right = value_of(filter.right, item);
      return right ? filter.relation(left, *right) : filter.relation(right, left.value_or(Value()));
    }
    if (!left) return false;
    if (filter.kind == Filter::Kind::exists) {
      if (!filter.left.query) return *left == true;
      return filter.left.query->definite() || !left->is_list() || !left->to_list().empty();
    }
    const List texts = left->is_list() ? left->to_list() : List{*left};
    return std::ranges::any_of(
        texts, [&](const Value& text) { return filter.pattern->matches(text.to_bytes()); });
  }

  const Value& root_;
  const Exchange& exchange_;
  const Options& options_;
  std::map<const Query*, std::optional<Value>> from_root_;
};

}  // namespace

bool Query::definite() const {
  return std::ranges::all_of(segments, [&](const Segment& segment) {
    const bool forks = segment.kind == Kind::names && segment.operands.size() > 1;
    return picks_one(segment) && (!forks || &segment == &segments.back());
  });
}

Value evaluate(const Query& query, const Value& document, const Exchange& exchange,
               const Options& options) {
  std::optional<Value> answer = Run(document, exchange, options).answer(query, document);
  if (answer) return options.always_list && query.definite() ? Value(List{*answer}) : *answer;
  if (options.suppress_errors) return options.always_list || !query.definite() ? List() : Value();
  const Error missing = error(Code::bad_message, "No results for path: {}", printable(query.text))
                            .hint("set suppressExceptions to get null instead");
  throw missing.as("org.apache.camel.ExpressionEvaluationException")
      .caused_by(missing.as("com.jayway.jsonpath.PathNotFoundException"));
}

}  // namespace caravan::jsonpath
