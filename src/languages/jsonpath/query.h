#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "caravan/extension.h"
#include "languages/regex.h"

// JSONPath, in the dialect of Jayway's Java library.
namespace caravan::jsonpath {

struct Filter;
struct Query;

// A constant, a Simple text or a query.
struct Operand {
  Value value;
  ExpressionPtr expression;
  bool unquoted = false;  // So the expression's text may stand for a number.
  std::shared_ptr<const Query> query;
};

struct Function {
  std::string_view name;
  Value (*apply)(const Value& subject, const std::vector<Value>& arguments);
};
// Null if there is none of that name.
const Function* find_function(std::string_view name);
std::vector<std::string> function_names();

struct Segment {
  enum class Kind : uint8_t { names, indexes, slice, wildcard, filter, function };

  Kind kind = Kind::names;
  bool deep = false;              // It applies at every level below, as after "..".
  std::vector<Operand> operands;  // Names, indexes, a slice's ends or a function's arguments.
  std::shared_ptr<const Filter> filter;
  const Function* function = nullptr;
};

struct Query {
  // Whether it names one value, rather than giving a list of matches.
  bool definite() const;

  std::string text;
  bool from_root = true;
  std::vector<Segment> segments;
};

using Relation = bool (*)(const std::optional<Value>& left, const Value& right);
// Null if there is none of that name.
Relation find_relation(std::string_view name);

struct Filter {
  enum class Kind : uint8_t { all, any, negation, exists, relation, pattern };

  Kind kind = Kind::exists;
  std::vector<Filter> parts;
  Operand left;
  Operand right;
  Relation relation = nullptr;
  std::optional<Regex> pattern;
};

// Compiles the ${...} within a path. If there is none, they are plain text.
using SimpleCompiler = std::function<ExpressionPtr(std::string_view)>;
// Throws Code::bad_config, naming the column.
Query parse(std::string_view text, const SimpleCompiler& simple);

struct Options {
  bool missing_leaf_is_null = false;
  bool always_list = false;
  bool suppress_errors = false;
  bool require_names = false;
};

Value evaluate(const Query& query, const Value& document, const Exchange& exchange,
               const Options& options);

}  // namespace caravan::jsonpath
