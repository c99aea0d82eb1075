#include "clients/cql/calendar.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/text.h"

namespace caravan::cql {
namespace {

namespace chrono = std::chrono;

// The calendar repeats every 400 years, which brings any CQL date within std::chrono's years.
constexpr int64_t era_years = 400;
constexpr int64_t era_days = 146'097;
constexpr int64_t second = 1'000'000'000;

struct Unit {
  std::string_view name;
  int64_t Period::* field;
  uint64_t size;
};

constexpr Unit units[] = {
    {"y", &Period::months, 12},
    {"mo", &Period::months, 1},
    {"w", &Period::days, 7},
    {"d", &Period::days, 1},
    {"h", &Period::nanoseconds, 3600 * second},
    {"m", &Period::nanoseconds, 60 * second},
    {"s", &Period::nanoseconds, second},
    {"ms", &Period::nanoseconds, 1'000'000},
    {"us", &Period::nanoseconds, 1000},
    {"ns", &Period::nanoseconds, 1},
};

bool take(std::string_view& text, char wanted) {
  const bool found = text.starts_with(wanted);
  if (found) text.remove_prefix(1);
  return found;
}

std::string_view take_while(std::string_view& text, bool digits) {
  size_t length = 0;
  while (length < text.size() && is_digit(text[length]) == digits) ++length;
  return std::exchange(text, text.substr(length)).substr(0, length);
}

// Negative if there are not that many digits.
int64_t take_number(std::string_view& text, size_t fewest, size_t most) {
  const std::string_view digits = take_while(text, true);
  if (digits.size() < fewest || digits.size() > most) return -1;
  return parse_integer(digits).value_or(-1);
}

// Minutes east of Greenwich, from "Z", "+02", "+0200" or "+02:00".
std::optional<int64_t> parse_zone(std::string_view text) {
  if (text.empty() || text == "Z") return 0;
  const int64_t sign = take(text, '-') ? -1 : take(text, '+') ? 1 : 0;
  const bool joined = text.size() == 4;
  int64_t clock = joined ? take_number(text, 4, 4) : take_number(text, 2, 2) * 100;
  if (!joined && take(text, ':')) {
    const int64_t minutes = take_number(text, 2, 2);
    clock = minutes < 0 ? -1 : clock + minutes;
  }
  if (sign == 0 || !text.empty() || clock < 0 || clock > 1800 || clock % 100 > 59) return {};
  return sign * (clock / 100 * 60 + clock % 100);
}

}  // namespace

std::string format_date(int64_t days) {
  const chrono::year_month_day date(chrono::sys_days(chrono::days(days % era_days)));
  const int64_t year = static_cast<int>(date.year()) + days / era_days * era_years;
  const std::string_view sign = year < 0 ? "-" : year > 9999 ? "+" : "";
  return fmt::format("{}{:04}-{:02}-{:02}", sign, std::abs(year),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::optional<int64_t> parse_date(std::string_view text) {
  const bool negative = take(text, '-');
  if (!negative) take(text, '+');
  int64_t year = take_number(text, 4, 8);
  const int64_t month = take(text, '-') ? take_number(text, 1, 2) : -1;
  const int64_t day = take(text, '-') ? take_number(text, 1, 2) : -1;
  if (year < 0 || month < 0 || day < 0 || !text.empty()) return {};
  if (negative) year = -year;
  const auto date = chrono::year(static_cast<int>(year % era_years)) / static_cast<int>(month) /
                    static_cast<int>(day);
  if (!date.ok()) return {};
  return chrono::sys_days(date).time_since_epoch().count() + year / era_years * era_days;
}

std::string format_time(int64_t nanoseconds) {
  const int64_t seconds = nanoseconds / second;
  return fmt::format("{:02}:{:02}:{:02}.{:09}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                     nanoseconds % second);
}

std::optional<int64_t> parse_time(std::string_view text) {
  const int64_t hours = take_number(text, 1, 2);
  const int64_t minutes = take(text, ':') ? take_number(text, 2, 2) : -1;
  int64_t seconds = 0;
  int64_t fraction = 0;
  if (take(text, ':')) {
    seconds = take_number(text, 2, 2);
    if (take(text, '.')) {
      size_t places = text.size();
      fraction = take_number(text, 1, 9);
      for (; places < 9; ++places) fraction *= 10;
    }
  }
  if (!text.empty() || std::min({hours, minutes, seconds, fraction}) < 0 || hours > 23 ||
      minutes > 59 || seconds > 59) {
    return {};
  }
  return ((hours * 60 + minutes) * 60 + seconds) * second + fraction;
}

std::optional<int64_t> parse_timestamp(std::string_view text) {
  const size_t gap = text.find_first_of("T ");
  const auto days = parse_date(text.substr(0, gap));
  const std::string_view clock = gap == std::string_view::npos ? "0:00" : text.substr(gap + 1);
  const size_t zone_at = std::min(clock.find_first_of("Z+- "), clock.size());
  const auto nanoseconds = parse_time(clock.substr(0, zone_at));
  const auto zone = parse_zone(trim(clock.substr(zone_at)));
  if (!days || !nanoseconds || !zone) return {};
  return (*days * 1440 - *zone) * 60'000 + *nanoseconds / 1'000'000;
}

std::string format_period(const Period& period) {
  Period rest = period;
  std::string text = std::min({period.months, period.days, period.nanoseconds}) < 0 ? "-" : "";
  for (const Unit& unit : units) {
    if (unit.name == "w") continue;
    const auto size = static_cast<int64_t>(unit.size);
    const int64_t count = rest.*unit.field / size;
    rest.*unit.field %= size;
    if (count != 0) text += fmt::format("{}{}", std::abs(count), unit.name);
  }
  return text.empty() ? "0s" : text;
}

std::optional<Period> parse_period(std::string_view text) {
  const int64_t sign = take(text, '-') ? -1 : 1;
  Period period;
  do {
    const int64_t count = take_number(text, 1, 19);
    const std::string name = to_lower(take_while(text, false));
    const auto* unit = std::ranges::find(units, name, &Unit::name);
    int64_t amount = 0;
    if (count < 0 || unit == std::end(units) ||
        __builtin_mul_overflow(sign * count, unit->size, &amount) ||
        __builtin_add_overflow(period.*unit->field, amount, &(period.*unit->field))) {
      return {};
    }
  } while (!text.empty());
  if (!std::in_range<int32_t>(period.months) || !std::in_range<int32_t>(period.days)) return {};
  return period;
}

}  // namespace caravan::cql
