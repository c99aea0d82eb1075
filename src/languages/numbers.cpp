#include "languages/numbers.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace caravan {
namespace {

using Buffer = char[32];

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

// The number 0.<whole><fraction> times ten to the `power`. Its first digit is not zero.
struct Decimal {
  static std::optional<Decimal> parse(std::string_view text) {
    Decimal number;
    number.sign = text.starts_with('-') ? -1 : 1;
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    number.whole = take_digits(text);
    if (text.starts_with('.')) {
      text.remove_prefix(1);
      number.fraction = take_digits(text);
    }
    if (number.size() == 0) return std::nullopt;
    if (!text.empty()) {
      const auto exponent = parse_integer(text.substr(1));
      if (to_lower(text.front()) != 'e' || !exponent) return std::nullopt;
      number.power = std::clamp(*exponent, INT64_MIN / 2, INT64_MAX / 2);
    }
    while (number.whole.starts_with('0')) number.whole.remove_prefix(1);
    number.power += std::ssize(number.whole);
    for (; number.whole.empty() && number.fraction.starts_with('0'); --number.power) {
      number.fraction.remove_prefix(1);
    }
    if (number.size() == 0) number.sign = 0;
    return number;
  }

  size_t size() const { return whole.size() + fraction.size(); }
  char digit(size_t i) const {
    return i < whole.size() ? whole[i] : i < size() ? fraction[i - whole.size()] : '0';
  }

  std::strong_ordering compare(const Decimal& other) const {
    if (sign != other.sign || sign == 0) return sign <=> other.sign;
    std::strong_ordering order = power <=> other.power;
    for (size_t i = 0; order == 0 && i < std::max(size(), other.size()); ++i) {
      order = digit(i) <=> other.digit(i);
    }
    return sign > 0 ? order : 0 <=> order;
  }

  int sign = 0;
  int64_t power = 0;
  std::string_view whole;
  std::string_view fraction;
};

std::string_view digits_of(const Value& value, Buffer& buffer) {
  if (value.kind() == Value::Kind::integer || value.kind() == Value::Kind::time) {
    return {buffer, std::to_chars(buffer, std::end(buffer), value.to_integer()).ptr};
  }
  if (value.kind() == Value::Kind::real) {
    return {buffer, std::to_chars(buffer, std::end(buffer), value.to_real()).ptr};
  }
  return value.view();
}

}  // namespace

bool is_whole_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::optional<Value> number_from(std::string_view text) {
  if (const auto number = parse_integer(text)) return Value(*number);
  if (!Decimal::parse(text)) return std::nullopt;
  // Spell it as JSON does, which has no "+1.5", "01.5", ".5" or "5.".
  std::string digits = text.starts_with('-') ? "-" : "";
  text.remove_prefix(text.find_first_not_of("+-"));
  while (text.size() > 1 && text[0] == '0' && is_digit(text[1])) text.remove_prefix(1);
  digits.append(text.starts_with('.') ? "0" : "") += text;
  const size_t point = digits.find('.');
  if (point != std::string::npos && !is_digit(digits[point + 1])) digits.insert(point + 1, "0");
  return Value::decimal(Bytes(std::move(digits)));
}

std::optional<std::strong_ordering> compare_numbers(const Value& left, const Value& right) {
  if (left.kind() == Value::Kind::integer && right.kind() == Value::Kind::integer) {
    return left.to_integer() <=> right.to_integer();
  }
  Buffer left_buffer;
  Buffer right_buffer;
  const auto first = Decimal::parse(digits_of(left, left_buffer));
  const auto second = first ? Decimal::parse(digits_of(right, right_buffer)) : std::nullopt;
  if (!second) return std::nullopt;
  return first->compare(*second);
}

int64_t add_exactly(int64_t left, int64_t right) {
  int64_t sum = 0;
  if (!__builtin_add_overflow(left, right, &sum)) return sum;
  throw error(Code::bad_message, "the sum of {} and {} does not fit in 64 bits", left, right)
      .as("java.lang.ArithmeticException");
}

}  // namespace caravan
