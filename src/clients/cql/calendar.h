#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The text forms of CQL's dates, times and durations. Parsing gives nothing for text that is not
// exactly one such value.
namespace caravan::cql {

// "2024-02-29", in days since 1970. Years may have a sign, and more digits.
std::string format_date(int64_t days);
std::optional<int64_t> parse_date(std::string_view text);

// "13:05:09.250000000", in nanoseconds since midnight. Seconds and their fraction are optional.
std::string format_time(int64_t nanoseconds);
std::optional<int64_t> parse_time(std::string_view text);

// ISO 8601, with 'T' or a space, to milliseconds since 1970. With no zone it is UTC.
std::optional<int64_t> parse_timestamp(std::string_view text);

// All three have the same sign.
struct Period {
  int64_t months = 0;
  int64_t days = 0;
  int64_t nanoseconds = 0;
};

// CQL's own spelling: "-1y2mo3d4h5m6s7ms8us9ns".
std::string format_period(const Period& period);
std::optional<Period> parse_period(std::string_view text);

}  // namespace caravan::cql
