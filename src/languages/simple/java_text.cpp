#include "languages/simple/java_text.h"

#include <bit>
#include <clocale>
#include <cwctype>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"

namespace caravan::simple {
namespace {

// How many UTF-16 units the character that starts with this byte takes.
int units(char c) { return (c & 0xC0) == 0x80 ? 0 : (c & 0xF8) == 0xF0 ? 2 : 1; }

std::string change_case(std::string_view text, bool upper) {
  std::string ascii = upper ? to_upper(text) : to_lower(text);
  if (java_length(text) == std::ssize(text) || !is_utf8(text)) return ascii;

  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::string out;
  for (size_t i = 0; i < text.size();) {
    const int ones = std::countl_one(static_cast<uint8_t>(text[i]));
    uint32_t point = text[i++] & (0x7F >> ones);
    for (int more = 1; more < ones; ++more) point = point << 6 | (text[i++] & 0x3F);
    if (upper && point == U'ß') {
      out += "SS";
    } else {
      append_utf8(out, upper ? towupper_l(point, unicode) : towlower_l(point, unicode));
    }
  }
  return out;
}

void check_size(uint64_t count, uint64_t each) {
  if (each == 0 || count <= Value::max_in_memory / each) return;
  throw error(Code::bad_message, "the text would exceed {} MiB", Value::max_in_memory >> 20);
}

}  // namespace

int64_t java_length(std::string_view text) {
  int64_t length = 0;
  for (const char c : text) length += units(c);
  return length;
}

size_t byte_offset(std::string_view text, int64_t index) {
  size_t at = 0;
  for (; at < text.size() && (index > 0 || (at > 0 && units(text[at]) == 0)); ++at) {
    index -= units(text[at]);
  }
  return at;
}

std::string lower_case(std::string_view text) { return change_case(text, false); }
std::string upper_case(std::string_view text) { return change_case(text, true); }

Value replace_text(const Bytes& text, std::string_view from, std::string_view to) {
  std::string_view rest = text;
  if (from.empty() || rest.find(from) == std::string_view::npos) return Value::text(text);
  std::string out;
  for (size_t at = 0; (at = rest.find(from)) != std::string_view::npos;) {
    out.append(rest.substr(0, at)) += to;
    check_size(out.size(), 1);
    rest.remove_prefix(at + from.size());
  }
  return std::move(out += rest);
}

Value split_text(const Bytes& text, std::string_view pattern, int64_t limit) {
  std::vector<Value> parts;
  for (const std::string_view part : cached_regex(pattern).split(text, limit)) {
    parts.push_back(Value::text(text.slice(part)));
  }
  return List(std::move(parts));
}

std::string repeat_text(std::string_view text, uint64_t times) {
  check_size(times, text.size());
  std::string out;
  while (out.size() < times * text.size()) out += text;
  return out;
}

const Regex& cached_regex(std::string_view pattern) {
  thread_local std::unordered_map<std::string, Regex, TextHash, std::equal_to<>> cache;
  if (const auto found = cache.find(pattern); found != cache.end()) return found->second;
  if (cache.size() >= 256) cache.clear();
  try {
    return cache.emplace(pattern, Regex(pattern)).first->second;
  } catch (const Error& fault) {
    throw Error(Code::bad_message, fault.message()).as(fault.java_class());
  }
}

}  // namespace caravan::simple
