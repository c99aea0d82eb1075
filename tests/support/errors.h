#pragma once

#include <gtest/gtest.h>

#include <string>

#include "caravan/error.h"

namespace caravan {

inline testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << text << "\" lacks \"" << part << "\"";
}

template <class Function>
std::string failure_of(Function function) {
  try {
    function();
  } catch (const Error& error) {
    return error.describe();
  }
  return "(no error)";
}

}  // namespace caravan

#define EXPECT_FAILS_WITH(expression, part) \
  EXPECT_TRUE(::caravan::contains(::caravan::failure_of([&] { (void)(expression); }), part))
