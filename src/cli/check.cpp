#include <fmt/core.h>

#include <algorithm>

#include "cli/route_arguments.h"

namespace caravan {
namespace {

struct CheckArguments : RouteArguments {
  bool json = false;
};

Value to_value(const Problem& problem) {
  constexpr const char* kinds[] = {"error", "needs-java", "warning", "note"};
  const Error& error = problem.error;
  return Map{{"kind", kinds[static_cast<size_t>(problem.kind)]},
             {"file", error.location().file},
             {"line", error.location().line},
             {"column", error.location().column},
             {"message", error.message()},
             {"hint", error.hint()}};
}

int check(const CheckArguments& arguments) {
  const std::vector<Problem> problems = arguments.load()->check();
  const auto errors = std::ranges::count(problems, Problem::Kind::error, &Problem::kind);
  const auto java = std::ranges::count(problems, Problem::Kind::needs_java, &Problem::kind);
  const bool ok = errors + java == 0;
  if (arguments.json) {
    List listed;
    for (const Problem& problem : problems) listed.push_back(to_value(problem));
    print(Value(Map{{"ok", ok}, {"problems", listed}}).to_json().str() + "\n");
  } else {
    for (const Problem& problem : problems) print(problem.describe() + "\n");
    print(ok ? "ok\n"
             : fmt::format("{} error{}; {} need{} Java\n", errors, errors == 1 ? "" : "s",
                           java == 1 ? "1 part" : fmt::format("{} parts", java),
                           java == 1 ? "s" : ""));
  }
  return ok ? 0 : 2;
}

}  // namespace

void add_check_command(const Command& parent) {
  const Command command =
      parent.add("check", "Report every problem in routes, without connecting to anything.");
  auto& arguments = command.keep<CheckArguments>();
  arguments.declare(command);
  command.flag("--json", arguments.json, "Print the problems as JSON.");
  command.action([&arguments] { return check(arguments); });
}

}  // namespace caravan
