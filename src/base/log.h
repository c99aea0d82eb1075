#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>

// Logging to standard error, from any thread.
namespace caravan::log {

enum class Level : uint8_t { trace, debug, info, warn, error, off };

void set_level(Level level);
bool enabled(Level level);
// `source` names the route or the part of Caravan that speaks. Control characters in `text`
// are escaped, and its further lines indented, so that a message cannot forge a log line.
void write(Level level, std::string_view source, std::string_view text);

template <Level level>
struct Writer {
  template <class... Args>
  void operator()(std::string_view source, fmt::format_string<Args...> format,
                  Args&&... args) const {
    if (enabled(level)) write(level, source, fmt::format(format, std::forward<Args>(args)...));
  }
};

// log::warn("broker", "queue {} is full", name);
inline constexpr Writer<Level::debug> debug;
inline constexpr Writer<Level::info> info;
inline constexpr Writer<Level::warn> warn;
inline constexpr Writer<Level::error> error;

}  // namespace caravan::log
