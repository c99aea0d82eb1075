#include <openssl/evp.h>

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "base/json.h"
#include "base/random.h"
#include "base/text.h"
#include "engine/java_types.h"
#include "formats/json_indent.h"
#include "languages/simple/functions.h"
#include "languages/simple/java_text.h"
#include "languages/simple/methods.h"
#include "languages/simple/syntax.h"

namespace caravan::simple {
namespace {

using enum Function::Subject;
using Args = const Arguments&;
using Text = const Bytes&;

// A function of the subject's text, which gives null for null.
template <Value (*function)(Text, Args)>
Value of_text(Args args) {
  const Value subject = args[0];
  return subject.is_null() ? subject : function(subject.to_bytes(), args);
}

template <const char* pattern>
Value fits(Args args) {
  static const Regex regex(pattern);
  return regex.matches(args.text(0));
}
constexpr char letters[] = "\\p{L}+";
constexpr char digits[] = "\\p{Nd}+";
constexpr char letters_or_digits[] = "[\\p{L}\\p{Nd}]+";

Value upper(Text text, Args /*args*/) { return upper_case(text); }
Value lower(Text text, Args /*args*/) { return lower_case(text); }
Value trimmed(Text text, Args /*args*/) { return Value::text(text.slice(trim(text))); }
Value encoded(Text text, Args /*args*/) { return to_base64(text); }
Value unquoted(Text text, Args /*args*/) { return unquote(trim(text)).value_or(text); }
Value quoted(Text text, Args args) { return '"' + unquoted(text, args).to_string() + '"'; }

Value decoded(Text text, Args /*args*/) {
  if (auto bytes = from_base64(text)) return Value::bytes(Bytes(std::move(*bytes)));
  throw error(Code::bad_message, "'{}' is not base64", printable(text, 40));
}

Value capitalized(Text text, Args /*args*/) {
  std::string out;
  for (const std::string_view word : split(text, ' ')) {
    if (word.data() != text.data()) out += ' ';
    // Camel passes over a word that follows one leading space.
    const size_t second = word.data() == text.data() + 1 ? 0 : byte_offset(word, 1);
    out.append(upper_case(word.substr(0, second))) += word.substr(second);
  }
  return out;
}

Value normalized(Text text, Args /*args*/) {
  return cached_regex("\\s+").replace_all(trim(text), " ");
}

Value one_line(Text text, Args /*args*/) {
  std::string out = text.str();
  std::erase_if(out, [](char c) { return c == '\n' || c == '\r'; });
  return out;
}

Value padded(Text text, Args args) {
  const int64_t width = std::clamp<int64_t>(args.integer(1), -INT32_MAX, INT32_MAX);
  const int64_t missing = std::max<int64_t>(std::abs(width) - java_length(text), 0);
  const Bytes filler = args.text(2);
  std::string padding = repeat_text(filler.empty() ? " " : filler.view(), missing);
  padding.resize(byte_offset(padding, missing));
  return width > 0 ? text.str() + padding : padding + text.str();
}

// The numbers say how much to cut off each end.
Value clipped(Text text, Args args) {
  int64_t head = std::max<int64_t>(args.integer(1), -INT32_MAX);
  int64_t tail = std::max<int64_t>(args.integer(2), -INT32_MAX);
  if (head < 0 && tail == 0) std::swap(head, tail);
  const size_t start = byte_offset(text, std::abs(head));
  const size_t end = byte_offset(text, java_length(text) - std::abs(tail));
  return Value::text(text.slice(start, std::max(start, end) - start));
}

Value text_before(Text text, std::string_view mark) {
  const size_t at = text.view().find(mark);
  return at == npos ? Value() : Value::text(text.slice(0, at));
}

Value before(Text text, Args args) { return text_before(text, args.text(1)); }

Value after(Text text, Args args) {
  const Bytes mark = args.text(1);
  const size_t at = text.view().find(mark);
  return at == npos ? Value() : Value::text(text.slice(at + mark.size()));
}

Value between(Text text, Args args) {
  const Value rest = after(text, args);
  return rest.is_null() ? rest : text_before(rest.to_bytes(), args.text(2));
}

Value replaced(Text text, Args args) { return replace_text(text, args.text(1), args.text(2)); }
Value parts(Text text, Args args) { return split_text(text, args.text(1, ",")); }

Value joined(Args args) {
  const Value left = args[0];
  const Value right = args[1];
  if (left.is_null() && right.is_null()) return {};
  const bool both = !left.is_null() && !right.is_null();
  return left.to_string() + (both ? args.text(2).str() : "") + right.to_string();
}

Value digest(Text text, Args args) {
  const std::string algorithm = args.text(1, "SHA-256").str();
  unsigned char sum[EVP_MAX_MD_SIZE];
  size_t size = 0;
  if (EVP_Q_digest(nullptr, algorithm.c_str(), nullptr, text.data(), text.size(), sum, &size) !=
      1) {
    throw error(Code::bad_message, "there is no hash algorithm '{}'", printable(algorithm));
  }
  return to_hex({reinterpret_cast<const char*>(sum), size});
}

Value safely_quoted(Args args) {
  Value value = args[0];
  if (value.kind() < Value::Kind::time) return value;
  const Bytes text = value.to_bytes();
  const auto inner = unquote(text);
  std::string out;
  json::write_string(out, inner && inner->find(text.view()[0]) == npos ? *inner : text.view());
  return out;
}

Value as_json(Args args) {
  Value value = args[0];
  if (value.is_null()) return value;
  const bool is_text = value.kind() >= Value::Kind::text && value.kind() <= Value::Kind::stream;
  return Value::text(is_text ? value.to_bytes() : value.to_json());
}

Value pretty(Text text, Args /*args*/) {
  if (trim(text).find_first_of("{[") != 0) return Value::text(text);
  try {
    return json::indent(Value::from_json(text).json(), {"\t", ": ", false}) + "\n";
  } catch (const Error&) {
    return Value::text(text);  // Only JSON is reshaped.
  }
}

Value pretty_json(Args args) {
  const Value json = as_json(args);
  return json.is_null() ? json : pretty(json.to_bytes(), args);
}

Value length(Args args) {
  const Value value = args[0];
  if (value.stream() != nullptr && value.stream()->size()) return *value.stream()->size();
  return value.to_bytes().size();
}

Value is_empty(Args args) {
  const Value value = args[0];
  if (value.is_list() || value.is_map()) return size_of(value) == 0;
  return trim(value.to_bytes()).empty();
}

Value kind_of(Args args) {
  constexpr const char* kinds[] = {"null",   "boolean", "number", "number", "number", "object",
                                   "string", "array",   "object", "array",  "object"};
  return kinds[static_cast<size_t>(args[0].kind())];
}

Value unique_id(Args args) {
  static const uint64_t prefix = random_number();
  static std::atomic<uint64_t> count = 0;
  const std::string kind = to_lower(args.text(0, "default"));
  if (kind == "random") return random_uuid();
  if (kind == "simple") return std::to_string(++count);
  if (kind == "short") return fmt::format("{:05X}-{:010X}", prefix >> 44, count++);
  if (kind == "classic") return fmt::format("ID-{:x}-0-{}", prefix, ++count);
  if (kind == "default") return fmt::format("{:015X}-{:016X}", prefix >> 4, count++);
  throw error(Code::bad_message, "there is no kind of uuid '{}'", printable(kind))
      .hint("write default, classic, short, simple or random");
}

constexpr Function table[] = {
    {"uppercase", first, 0, 1, of_text<upper>},
    {"lowercase", first, 0, 1, of_text<lower>},
    {"capitalize", first, 0, 1, of_text<capitalized>},
    {"trim", first, 0, 1, of_text<trimmed>},
    {"normalizeWhitespace", first, 0, 1, of_text<normalized>},
    {"bodyOneLine", first, 0, 0, of_text<one_line>},
    {"quote", first, 0, 1, of_text<quoted>},
    {"unquote", first, 0, 1, of_text<unquoted>},
    {"safeQuote", first, 0, 1, safely_quoted},
    {"pad", none, 2, 3, of_text<padded>},
    {"concat", first, 1, 3, joined},
    {"replace", third, 2, 3, of_text<replaced>},
    {"substring", third, 1, 3, of_text<clipped>},
    {"substringBefore", first, 1, 2, of_text<before>},
    {"substringAfter", first, 1, 2, of_text<after>},
    {"substringBetween", first, 2, 3, of_text<between>},
    {"split", first, 0, 2, of_text<parts>},
    {"contains", first, 1, 2,
     [](Args a) -> Value { return lower_case(a.text(0)).find(lower_case(a.text(1))) != npos; }},
    {"length", first, 0, 1, length},
    {"isEmpty", first, 0, 1, is_empty},
    {"isAlpha", first, 0, 1, fits<letters>},
    {"isNumeric", first, 0, 1, fits<digits>},
    {"isAlphaNumeric", first, 0, 1, fits<letters_or_digits>},
    {"base64Encode", first, 0, 1, of_text<encoded>},
    {"base64Decode", first, 0, 1, of_text<decoded>},
    {"hash", first, 0, 2, of_text<digest>},
    {"uuid", none, 0, 1, unique_id},
    {"toJson", first, 0, 1, as_json},
    {"toJsonBody", first, 0, 0, as_json},
    {"toPrettyJson", first, 0, 1, pretty_json},
    {"toPrettyJsonBody", first, 0, 0, pretty_json},
    {"pretty", first, 0, 1, of_text<pretty>},
    {"prettyBody", first, 0, 0, of_text<pretty>},
    {"kindOfType", first, 0, 1, kind_of},
    {"bodyType", first, 0, 0,
     [](Args a) { return a[0].is_null() ? a[0] : "class " + std::string(java_class_of(a[0])); }},
    {"val", none, 1, 1, [](Args a) { return a[0]; }},
};

}  // namespace

std::span<const Function> text_functions() { return table; }

}  // namespace caravan::simple
