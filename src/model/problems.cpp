#include "model/problems.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"

namespace caravan {

std::string Problem::describe() const {
  constexpr const char* labels[] = {"error", "needs Java", "warning", "note"};
  return error.during(labels[static_cast<size_t>(kind)]).describe();
}

void Problems::add(Problem::Kind kind, const Error& error) {
  const bool known = std::ranges::any_of(problems_, [&](const Problem& other) {
    return other.error.location().line == error.location().line &&
           other.error.describe() == error.describe();
  });
  if (!known) problems_.push_back({kind, error});
}

size_t Problems::fatal_count() const { return std::ranges::count_if(problems_, &Problem::fatal); }

std::vector<Problem> Problems::sorted() const {
  std::vector<Problem> all = problems_;
  std::ranges::sort(all, {}, [](const Problem& problem) {
    const Location& place = problem.error.location();
    return std::tie(place.file, place.line, place.column, problem.error.message());
  });
  return all;
}

void Problems::throw_if_fatal() const {
  std::vector<std::string> lines;
  for (const Problem& problem : sorted()) {
    if (problem.fatal()) lines.push_back(problem.describe());
  }
  if (!lines.empty()) throw Error(Code::bad_config, join(lines, "\n"));
}

}  // namespace caravan
