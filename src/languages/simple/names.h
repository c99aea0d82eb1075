#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "languages/simple/parser.h"

// What stands within ${...}.
namespace caravan::simple {

// Any of the following, or a part of the exchange. Throws if `source` is none.
TermPtr named(Parser& parser, std::string_view source);

// name(arguments). Null if there is no function of that name.
TermPtr call(Parser& parser, std::string_view name, std::string_view arguments);
std::vector<std::string> function_names();
TermPtr converted(Parser& parser, TermPtr term, std::string_view java_class);

// What follows "date:" or "date-with-timezone:".
TermPtr date_term(Parser& parser, std::string_view source, bool with_zone);
// What follows "file:".
TermPtr file_term(Parser& parser, std::string_view source);

}  // namespace caravan::simple
