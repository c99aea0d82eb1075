#include "base/clock.h"

#include <cmath>

#include "base/text.h"

namespace caravan {
namespace {

struct TimeUnit {
  std::string_view spellings;
  int64_t milliseconds;
};

constexpr TimeUnit units[] = {{"d day days", 86'400'000},
                              {"h hour hours", 3'600'000},
                              {"m min minute minutes", 60'000},
                              {"s sec second seconds", 1000},
                              {"ms milli millis", 1}};

std::optional<int64_t> unit_named(std::string_view word) {
  for (const TimeUnit& unit : units) {
    for (const std::string_view spelling : split(unit.spellings, ' ')) {
      if (spelling == word) return unit.milliseconds;
    }
  }
  return std::nullopt;
}

// A century: far beyond real use, and far from overflowing a deadline in nanoseconds.
constexpr int64_t longest = int64_t{36'500} * 86'400'000;

}  // namespace

int64_t epoch_microseconds() { return std::chrono::system_clock::now().time_since_epoch() / 1us; }

int64_t epoch_milliseconds() { return epoch_microseconds() / 1000; }

std::optional<Duration> parse_duration(std::string_view text) {
  if (const auto number = parse_integer(trim(text))) {
    return Duration(std::max(-longest, std::min(*number, longest)));
  }
  std::string spelled = to_lower(text);
  const bool iso = spelled.starts_with('p');
  std::erase_if(spelled, [&](char c) { return is_space(c) || (iso && (c == 'p' || c == 't')); });
  if (spelled.empty()) return std::nullopt;

  double total = 0;
  for (std::string_view rest = spelled; !rest.empty();) {
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789."));
    rest.remove_prefix(digits.size());
    const std::string_view word = rest.substr(0, rest.find_first_of("0123456789"));
    rest.remove_prefix(word.size());
    const auto count = parse_real(digits);
    const auto unit = unit_named(word);
    if (!count || !unit) return std::nullopt;
    total += *count * static_cast<double>(*unit);
  }
  return Duration(std::llround(std::min(total, static_cast<double>(longest))));
}

std::string format_duration(Duration duration) {
  for (const TimeUnit& unit : units) {
    if (duration.count() > 0 && duration.count() % unit.milliseconds == 0) {
      return std::to_string(duration.count() / unit.milliseconds)
          .append(split(unit.spellings, ' ').front());
    }
  }
  return std::to_string(duration.count());
}

}  // namespace caravan
