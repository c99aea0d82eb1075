#include "clients/cql/numbers.h"

#include <openssl/bn.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace caravan::cql {
namespace {

using BigNumber = std::unique_ptr<BIGNUM, decltype(&BN_free)>;

// Two's complement, in place.
void negate(std::string& bytes) {
  bool carry = true;
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) {
    *byte = static_cast<char>(~*byte + (carry ? 1 : 0));
    carry = carry && *byte == 0;
  }
}

bool is_negative(char first_byte) { return (first_byte & 0x80) != 0; }

bool all_digits(std::string_view text) {
  return !text.empty() && text.size() <= max_digits && std::ranges::all_of(text, is_digit);
}

bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

// The number is sign, digits, times ten to the minus scale.
struct Scaled {
  std::string sign;
  std::string digits;
  int64_t scale = 0;
};

std::optional<Scaled> parse_scaled(std::string_view text) {
  Scaled number{take_sign(text) ? "-" : ""};
  if (const size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    const auto exponent = parse_integer(text.substr(e + 1));
    if (!exponent || *exponent > UINT32_MAX || *exponent < -int64_t{UINT32_MAX}) return {};
    number.scale = -*exponent;
    text = text.substr(0, e);
  }
  const size_t point = text.find('.');
  number.digits = text.substr(0, point);
  if (point != std::string_view::npos) {
    number.digits += text.substr(point + 1);
    number.scale += static_cast<int64_t>(text.size() - point - 1);
  }
  if (!all_digits(number.digits) || !std::in_range<int32_t>(number.scale)) return {};
  return number;
}

}  // namespace

std::string varint_digits(std::string_view cell) {
  if (cell.empty()) binary::throw_truncated();
  if (cell.size() <= 8) {
    uint64_t bits = is_negative(cell[0]) ? ~uint64_t{0} : 0;
    for (const char byte : cell) bits = bits << 8 | static_cast<uint8_t>(byte);
    return std::to_string(static_cast<int64_t>(bits));
  }
  if (cell.size() > max_digits / 2)
    throw error(Code::bad_message, "a number has more than {} digits", max_digits);
  std::string magnitude(cell);
  if (is_negative(cell[0])) negate(magnitude);
  const BigNumber number(BN_bin2bn(reinterpret_cast<const unsigned char*>(magnitude.data()),
                                   static_cast<int>(magnitude.size()), nullptr),
                         BN_free);
  BN_set_negative(number.get(), is_negative(cell[0]) ? 1 : 0);
  char* printed = BN_bn2dec(number.get());
  std::string digits = printed;
  OPENSSL_free(printed);
  return digits;
}

bool write_varint(std::string& out, std::string_view digits) {
  const bool negative = take_sign(digits);
  if (!all_digits(digits)) return false;
  std::string bytes;
  if (const auto small = parse_integer(digits)) {
    binary::BigWriter(bytes).put<int64_t>(*small);
  } else {
    BIGNUM* parsed = nullptr;
    BN_dec2bn(&parsed, std::string(digits).c_str());
    const BigNumber number(parsed, BN_free);
    bytes.resize(BN_num_bytes(parsed) + 1);
    BN_bn2bin(parsed, reinterpret_cast<unsigned char*>(bytes.data() + 1));
  }
  if (negative) negate(bytes);
  size_t padding = 0;
  while (padding + 1 < bytes.size() &&
         bytes[padding] == (is_negative(bytes[padding + 1]) ? '\xff' : '\0')) {
    ++padding;
  }
  out.append(bytes, padding);
  return true;
}

std::string decimal_digits(std::string_view cell) {
  binary::BigReader in(cell);
  const int64_t scale = in.get<int32_t>();
  std::string text = varint_digits(in.rest());
  const int64_t sign = text.starts_with('-') ? 1 : 0;
  const int64_t zeros = scale - (std::ssize(text) - sign);
  if (scale == 0) return text;
  if (scale < 0 || zeros > 20) return fmt::format("{}E{:+}", text, -scale);
  if (zeros >= 0) text.insert(sign, zeros + 1, '0');
  return text.insert(text.size() - scale, 1, '.');
}

bool write_decimal(std::string& out, std::string_view digits) {
  const auto number = parse_scaled(digits);
  if (!number) return false;
  binary::BigWriter(out).put<int32_t>(number->scale);
  return write_varint(out, number->sign + number->digits);
}

std::string whole_digits(std::string_view text) {
  auto number = parse_scaled(text);
  if (!number || number->scale < -static_cast<int64_t>(max_digits)) return "";
  std::string& digits = number->digits;
  if (digits.find_first_not_of('0') == std::string::npos) return "0";
  for (; number->scale > 0; --number->scale) {
    if (digits.back() != '0') return "";
    digits.pop_back();
  }
  return number->sign + digits.append(-number->scale, '0');
}

// The first byte's leading ones count the bytes that follow.
uint64_t read_vint(binary::BigReader& in) {
  const auto first = in.get<uint8_t>();
  const int more = std::countl_one(first);
  uint64_t number = first & (0xFF >> more);
  for (const char byte : in.bytes(more)) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

void write_vint(std::string& out, uint64_t number) {
  const int more = std::min((static_cast<int>(std::bit_width(number | 1)) - 1) / 7, 8);
  out += static_cast<char>(0xFF00 >> more | (more < 8 ? number >> (8 * more) : 0));
  for (int i = more - 1; i >= 0; --i) out += static_cast<char>(number >> (8 * i));
}

}  // namespace caravan::cql
