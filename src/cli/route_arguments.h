#pragma once

#include <memory>
#include <string>
#include <vector>

#include "caravan/context.h"
#include "cli/command.h"

namespace caravan {

// The arguments that say which routes to load.
struct RouteArguments {
  void declare(const Command& command);
  std::unique_ptr<Context> load() const;

  Settings settings;
  std::vector<std::string> paths;
  std::vector<std::string> properties;
  std::vector<std::string> property_files;
  const Registry* registry = nullptr;
};

}  // namespace caravan
