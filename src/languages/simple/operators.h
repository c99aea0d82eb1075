#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "languages/simple/term.h"

namespace caravan::simple {

// Equality and order across kinds, as Camel converts them. Numbers compare exactly.
bool equal(const Value& left, const Value& right);
std::strong_ordering compare(const Value& left, const Value& right);

// The operator that `text` starts with, such as "==" or "not contains"; empty if there is none.
std::string_view leading_operator(std::string_view text);
std::vector<std::string> operator_names();
// Throws if a constant on the right does not suit the operator. Null if only Java can decide.
TermPtr comparison(const TermPtr& left, std::string_view name, const TermPtr& right);

// `left ?: right`
TermPtr fallback(TermPtr left, TermPtr right);
// `test ? yes : no`
TermPtr choice(TermPtr test, TermPtr yes, TermPtr no);
// `left ~> right`, or `left ?~> right`
TermPtr chain(TermPtr left, TermPtr right, bool stops_at_null);
// `term++` or `term--`
TermPtr increment(TermPtr term, int step);

}  // namespace caravan::simple
