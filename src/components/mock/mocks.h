#pragma once

#include <map>
#include <mutex>
#include <string>

#include "caravan/mock.h"

namespace caravan {

// A context's mock endpoints, by name. Safe from any thread.
class Mocks {
 public:
  static constexpr const char* bean_name = "(mocks)";

  Mock find(const std::string& name);

 private:
  std::mutex mutex_;
  std::map<std::string, Mock> by_name_;
};

}  // namespace caravan
