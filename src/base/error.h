#pragma once

#include <fmt/core.h>

#include <string_view>

#include "caravan/error.h"

namespace caravan {

template <class... Args>
Error error(Code code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

// "`action`: strerror(number)". A full or failing disk and exhausted descriptors are outages.
Error os_error(int number, std::string_view action);

}  // namespace caravan
