#include <fcntl.h>
#include <fmt/core.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/route_tests.h"
#include "io/files.h"

namespace caravan {
namespace {

struct TestArguments {
  std::vector<std::string> files;
  std::string junit;
};

std::string xml_escaped(std::string_view text) {
  std::string out;
  for (const char c : text)
    out += c == '<' || c == '>' || c == '&' || c == '"' ? fmt::format("&#{};", int{c})
                                                        : std::string(1, c);
  return out;
}

int test(const TestArguments& arguments, const Registry& registry) {
  size_t passed = 0;
  size_t failed = 0;
  std::string cases;
  for (const std::string& file : arguments.files) {
    for (const TestResult& result : run_route_tests(file, registry)) {
      const std::string faults = join(result.faults, "\n");
      ++(faults.empty() ? passed : failed);
      print(fmt::format("{} {}: {}\n{}{}", faults.empty() ? "ok  " : "FAIL", file,
                        printable(result.name), faults, faults.empty() ? "" : "\n"));
      cases += fmt::format("<testcase classname=\"{}\" name=\"{}\">{}</testcase>\n",
                           xml_escaped(file), xml_escaped(printable(result.name)),
                           faults.empty() ? "" : "<failure>" + xml_escaped(faults) + "</failure>");
    }
  }
  print(fmt::format("{} passed, {} failed\n", passed, failed));
  if (!arguments.junit.empty()) {
    const std::string report =
        fmt::format("<testsuite name=\"caravan\" tests=\"{}\" failures=\"{}\">\n{}</testsuite>\n",
                    passed + failed, failed, cases);
    files::write_all(files::open(arguments.junit, O_WRONLY | O_CREAT | O_TRUNC).get(), report,
                     arguments.junit);
  }
  return failed == 0 ? 0 : 1;
}

}  // namespace

void add_test_command(const Command& parent) {
  const Command command =
      parent.add("test", "Send messages through routes, and compare what their endpoints receive.");
  auto& arguments = command.keep<TestArguments>();
  command.option("FILE", arguments.files, "", "Test files in YAML.").required();
  command.option("--junit", arguments.junit, "FILE", "Also write the results there, as JUnit XML.");
  command.action(
      [&arguments, &registry = command.registry()] { return test(arguments, registry); });
}

}  // namespace caravan
