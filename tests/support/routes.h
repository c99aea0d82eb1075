#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "caravan/caravan.h"
#include "support/errors.h"

namespace caravan {

using Bodies = std::vector<std::string>;

// A context with a data directory of its own.
class RoutesTest : public testing::Test {
 protected:
  ~RoutesTest() override {
    context.reset();
    std::filesystem::remove_all(folder);
  }

  void start(const std::function<void(RouteBuilder&)>& configure) {
    context->add_routes(configure);
    context->start();
  }
  void renew() { context = std::make_unique<Context>(settings); }
  Bodies bodies(const std::string& mock) { return context->mock(mock).bodies(); }

  std::string folder = [] {
    std::string pattern = std::filesystem::temp_directory_path() / "caravan-XXXXXX";
    return std::string(mkdtemp(pattern.data()));
  }();
  Settings settings{.data_dir = folder + "/data"};
  std::unique_ptr<Context> context = std::make_unique<Context>(settings);
};

}  // namespace caravan
