#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace caravan {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

// Wall-clock time since 1970.
int64_t epoch_milliseconds();
int64_t epoch_microseconds();

// Camel's spellings: "500" (milliseconds), "5s", "1h30m", "2 minutes", "PT20S".
std::optional<Duration> parse_duration(std::string_view text);
// The shortest spelling that parse_duration reads back.
std::string format_duration(Duration duration);

}  // namespace caravan
