#pragma once

#include <string>
#include <vector>

#include "caravan/registry.h"

namespace caravan {

struct TestResult {
  std::string file;
  std::string name;
  std::vector<std::string> faults;  // Empty if it passed.
};

// Runs each test of a YAML file on routes of its own. Throws Code::bad_config if the file or its
// routes are wrong.
std::vector<TestResult> run_route_tests(const std::string& file, const Registry& registry);

}  // namespace caravan
