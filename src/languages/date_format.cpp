#include "languages/date_format.h"

#include <date/tz.h>

#include <array>
#include <ctime>
#include <optional>
#include <span>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace caravan {
namespace {

constexpr std::string_view letters = "GyYMLwWDdFEuaHkKhmsSzZX";
constexpr std::string_view months[] = {"January",   "February", "March",    "April",
                                       "May",       "June",     "July",     "August",
                                       "September", "October",  "November", "December"};
constexpr std::string_view weekdays[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                         "Thursday", "Friday", "Saturday"};
constexpr std::string_view halves[] = {"AM", "PM"};
// The years 1 to 9999.
constexpr int64_t earliest = -62'135'596'800'000;
constexpr int64_t latest = 253'402'300'799'999;

struct Field {
  char letter = 0;  // 0 for plain text.
  int width = 0;
  std::string text;

  bool is_month_name() const { return (letter == 'M' || letter == 'L') && width >= 3; }
  bool is_number() const {
    return letter != 0 && !is_month_name() &&
           std::string_view("GEazZX").find(letter) == std::string_view::npos;
  }
};

std::vector<Field> read_pattern(std::string_view pattern) {
  std::vector<Field> fields;
  bool quoted = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '\'' && !pattern.substr(i).starts_with("''")) {
      quoted = !quoted;
    } else if (quoted || to_lower(c) < 'a' || to_lower(c) > 'z') {
      if (fields.empty() || fields.back().letter != 0) fields.emplace_back();
      fields.back().text += c;
      if (c == '\'') ++i;
    } else if (letters.find(c) == std::string_view::npos) {
      throw error(Code::bad_config, "the date pattern '{}' has the unknown letter '{}'",
                  printable(pattern), c)
          .hint("put plain text in single quotes, as in yyyy-MM-dd'T'HH:mm");
    } else if (i > 0 && pattern[i - 1] == c) {
      ++fields.back().width;
    } else {
      fields.push_back({c, 1});
    }
  }
  if (quoted) {
    throw error(Code::bad_config, "the date pattern '{}' has an unclosed quote",
                printable(pattern));
  }
  return fields;
}

bool take(std::string_view& text, std::string_view word) {
  const bool found = equals_ignoring_case(text.substr(0, word.size()), word);
  if (found) text.remove_prefix(word.size());
  return found;
}

std::optional<int64_t> take_number(std::string_view& text, size_t most_digits) {
  size_t size = 0;
  while (size < most_digits && size < text.size() && is_digit(text[size])) ++size;
  const auto number = parse_integer(text.substr(0, size));
  text.remove_prefix(size);
  return number;
}

std::optional<int64_t> take_name(std::string_view& text, std::span<const std::string_view> names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (take(text, names[i]) || take(text, names[i].substr(0, 3))) return i;
  }
  return std::nullopt;
}

// "Z", "GMT", "GMT+8", "+0530" or "-03:00", in seconds.
std::optional<int64_t> take_offset(std::string_view& text) {
  const bool named = take(text, "GMT") || take(text, "UTC") || take(text, "Z");
  const int sign = take(text, "+") ? 1 : take(text, "-") ? -1 : 0;
  if (sign == 0) return named ? std::optional<int64_t>(0) : std::nullopt;
  const auto hours = take_number(text, 2);
  take(text, ":");
  const int64_t minutes = take_number(text, 2).value_or(0);
  if (!hours || *hours > 23 || minutes > 59) return std::nullopt;
  return sign * (*hours * 3600 + minutes * 60);
}

std::string offset_text(int64_t seconds, std::string_view separator) {
  const int64_t minutes = std::abs(seconds) / 60;
  return fmt::format("{}{:02}{}{:02}", seconds < 0 ? '-' : '+', minutes / 60, separator,
                     minutes % 60);
}

class Zone {
 public:
  struct State {
    int64_t offset;  // Seconds east of Greenwich.
    std::string name;
  };

  explicit Zone(std::string_view name) {
    if (name.empty()) return;
    std::string_view rest = name;
    if (const auto offset = take_offset(rest); offset && rest.empty()) {
      fixed_ = {*offset, name.size() > 3 ? "GMT" + offset_text(*offset, ":") : std::string(name)};
      return;
    }
    try {
      named_ = date::locate_zone(name);
    } catch (const std::runtime_error&) {
      throw error(Code::bad_config, "there is no time zone '{}'", printable(name))
          .hint("write a name such as Europe/Oslo, or an offset such as GMT+8");
    }
  }

  State at(int64_t time) const {
    if (fixed_) return *fixed_;
    const auto second = date::floor<std::chrono::seconds>(std::chrono::milliseconds(time));
    if (named_ != nullptr) {
      const date::sys_info info = named_->get_info(date::sys_seconds(second));
      return {info.offset.count(), info.abbrev};
    }
    // The C library, unlike date::current_zone, heeds the TZ variable.
    const time_t plain = second.count();
    tm parts{};
    localtime_r(&plain, &parts);
    return {parts.tm_gmtoff, parts.tm_zone};
  }

 private:
  std::optional<State> fixed_;
  const date::time_zone* named_ = nullptr;
};

// A time as the clock and calendar of one zone show it. Weeks start on Sunday.
class LocalTime {
 public:
  LocalTime(int64_t time, Zone::State zone) : zone_(std::move(zone)) {
    const std::chrono::milliseconds local(time + zone_.offset * 1000);
    day_ = date::sys_days(date::floor<date::days>(local));
    date_ = day_;
    clock_ = (local - day_.time_since_epoch()).count();
  }

  void write(std::string& out, const Field& field) const {
    const size_t name_size = field.width < 4 ? 3 : std::string_view::npos;
    if (field.is_number()) {
      const bool short_year = to_lower(field.letter) == 'y' && field.width == 2;
      const std::string digits = std::to_string(number(field.letter) % (short_year ? 100 : 100000));
      out.append(std::max<int64_t>(0, field.width - std::ssize(digits)), '0') += digits;
    } else if (field.is_month_name()) {
      out += months[number('M') - 1].substr(0, name_size);
    } else if (field.letter == 'E') {
      out += weekdays[weekday()].substr(0, name_size);
    } else if (field.letter == 'a') {
      out += halves[number('H') / 12];
    } else if (field.letter == 'G') {
      out += "AD";
    } else if (field.letter == 'z') {
      out += zone_.name;
    } else if (field.letter == 'X' && zone_.offset == 0) {
      out += 'Z';
    } else if (field.letter == 'X') {
      out += offset_text(zone_.offset, field.width > 2 ? ":" : "").substr(0, field.width * 3);
    } else {
      out += field.letter == 'Z' ? offset_text(zone_.offset, "") : field.text;
    }
  }

 private:
  int64_t weekday() const { return date::weekday(day_).c_encoding(); }
  date::year_month_day end_of_week() const { return day_ + date::days(6 - weekday()); }
  static int64_t day_of_year(date::year_month_day day) {
    return (date::sys_days(day) - date::sys_days(day.year() / 1 / 1)).count() + 1;
  }

  int64_t number(char letter) const {
    const int64_t hour = clock_ / 3'600'000;
    const int64_t day = static_cast<unsigned>(date_.day());
    switch (letter) {
        // clang-format off
      case 'y': return static_cast<int>(date_.year());
      case 'Y': return static_cast<int>(end_of_week().year());
      case 'M': case 'L': return static_cast<unsigned>(date_.month());
      case 'w': return (day_of_year(end_of_week()) + 6) / 7;
      case 'W': return (day + 12 - weekday()) / 7;
      case 'D': return day_of_year(date_);
      case 'd': return day;
      case 'F': return (day + 6) / 7;
      case 'u': return (weekday() + 6) % 7 + 1;
      case 'H': return hour;
      case 'k': return (hour + 23) % 24 + 1;
      case 'K': return hour % 12;
      case 'h': return (hour + 11) % 12 + 1;
      case 'm': return clock_ / 60'000 % 60;
      case 's': return clock_ / 1000 % 60;
      default: return clock_ % 1000;
        // clang-format on
    }
  }

  Zone::State zone_;
  date::sys_days day_;
  date::year_month_day date_{};
  int64_t clock_;  // Milliseconds since midnight.
};

// What a text says, by pattern letter.
class Reading {
 public:
  // `abutting` says that a number follows with nothing in between.
  bool take_field(std::string_view& text, const Field& field, bool abutting) {
    std::optional<int64_t> number;
    char letter = field.letter;
    if (field.is_number()) {
      number = take_number(text, abutting ? std::min(field.width, 4) : 4);
      if (number && letter == 'y' && field.width <= 2 && *number < 100) {
        *number += *number < 50 ? 2000 : 1900;
      }
    } else if (field.is_month_name()) {
      if ((number = take_name(text, months))) ++*number;
    } else if (letter == 'E' || letter == 'a') {
      number = letter == 'E' ? take_name(text, weekdays) : take_name(text, halves);
    } else if (letter == 0 || letter == 'G') {
      return take(text, letter == 0 ? field.text : "AD");
    } else {
      number = take_offset(text);
      letter = 'Z';
    }
    found_[letter == 'L' ? 'M' : letter] = number;
    return number.has_value();
  }

  std::optional<int64_t> time(const Zone& zone) const {
    const int64_t hour = get('H', get('k', 0) % 24) + get('K', get('h', 0) % 12) + get('a', 0) * 12;
    if (get('M', 1) > 12 || get('d', 1) > 31 || get('h', 0) > 12 || get('k', 0) > 24 || hour > 23 ||
        get('m', 0) > 59 || get('s', 0) > 59 || get('S', 0) > 999 || get('D', 1) > 366) {
      return std::nullopt;
    }
    const auto day = date::year(static_cast<int>(get('y', get('Y', 1970)))) /
                     static_cast<int>(get('M', 1)) / static_cast<int>(get('d', 1));
    if (!day.ok()) return std::nullopt;
    const int64_t days = date::sys_days(day).time_since_epoch().count() + get('D', 1) - 1;
    const int64_t local =
        (((days * 24 + hour) * 60 + get('m', 0)) * 60 + get('s', 0)) * 1000 + get('S', 0);
    return local - get('Z', zone.at(local - zone.at(local).offset * 1000).offset) * 1000;
  }

 private:
  int64_t get(size_t letter, int64_t otherwise) const { return found_[letter].value_or(otherwise); }

  std::array<std::optional<int64_t>, 128> found_;
};

}  // namespace

struct DateFormat::Compiled {
  std::string pattern;
  std::vector<Field> fields;
  Zone zone;
};

DateFormat::DateFormat(std::string_view pattern, std::string_view zone)
    : compiled_(new Compiled{std::string(pattern), read_pattern(pattern), Zone(zone)}) {}

std::string DateFormat::format(int64_t time) const {
  if (time < earliest || time > latest) {
    throw error(Code::bad_message, "the time {} lies outside the years 1 to 9999", time);
  }
  const LocalTime local(time, compiled_->zone.at(time));
  std::string out;
  for (const Field& field : compiled_->fields) local.write(out, field);
  return out;
}

int64_t DateFormat::parse(std::string_view text) const {
  const std::vector<Field>& fields = compiled_->fields;
  Reading reading;
  std::string_view rest = text;
  bool fits = true;
  for (size_t i = 0; fits && i < fields.size(); ++i) {
    fits = reading.take_field(rest, fields[i], i + 1 < fields.size() && fields[i + 1].is_number());
  }
  if (const auto time = reading.time(compiled_->zone); time && fits && rest.empty()) return *time;
  throw error(Code::bad_message, "'{}' is not a date in the pattern '{}'", printable(text, 60),
              compiled_->pattern)
      .as("java.text.ParseException");
}

}  // namespace caravan
