#include "languages/simple/methods.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "engine/java_types.h"
#include "languages/simple/java_text.h"
#include "languages/simple/operators.h"
#include "languages/simple/syntax.h"

namespace caravan::simple {
namespace {

using enum Method::Of;
using Self = const Value&;
using Args = const Arguments&;

Value slice(Self self, int64_t from, int64_t to) {
  const std::string_view all = self.view();
  const int64_t length = java_length(all);
  if (from < 0 || from > to || to > length) {
    throw error(Code::bad_message, "begin {}, end {}, length {}", from, to, length)
        .as("java.lang.StringIndexOutOfBoundsException");
  }
  const size_t start = byte_offset(all, from);
  return Value::text(self.to_bytes().slice(start, byte_offset(all, to) - start));
}

Value position(Self self, size_t offset) {
  return offset == npos ? -1 : java_length(self.view().substr(0, offset));
}

Value trimmed(Self self, Args /*args*/) {
  return Value::text(self.to_bytes().slice(trim(self.view())));
}

Value index_in(Self list, const Value& wanted) {
  const List items = list.to_list();
  const auto* found = std::ranges::find_if(items, [&](Self item) { return equal(item, wanted); });
  return found == items.end() ? -1 : found - items.begin();
}

Value from_entries(Self map, Value (*pick)(const Map::Entry&)) {
  List picked;
  for (const Map::Entry& entry : map.to_map()) picked.push_back(pick(entry));
  return picked;
}

Value values_of(Self map, Args /*args*/) {
  return from_entries(map, [](const Map::Entry& entry) { return entry.value; });
}

Value sublist(Self self, Args args) {
  const List items = self.to_list();
  const int64_t from = args.integer(0);
  const int64_t to = args.integer(1);
  if (from < 0 || from > to || to > std::ssize(items)) {
    throw error(Code::bad_message, "from {}, to {}, size {}", from, to, items.size())
        .as("java.lang.IndexOutOfBoundsException");
  }
  return List(std::vector<Value>(items.begin() + from, items.begin() + to));
}

Value hash_code(Self self, Args /*args*/) {
  uint32_t hash = 0;
  for (const char c : self.view()) hash = hash * 31 + static_cast<uint8_t>(c);
  return static_cast<int32_t>(hash);
}

// A class is held as the text that Java prints for it.
Value class_name(Self self, bool without_package) {
  std::string_view name = self.view();
  if (!take(name, "class ")) throw error(Code::bad_message, "text has no field 'name'");
  return name.substr(without_package ? name.find_last_of(".$") + 1 : 0);
}

Value count(Self self, Args /*args*/) { return size_of(self); }
Value has_none(Self self, Args /*args*/) { return size_of(self) == 0; }
Value to_text(Self self, Args /*args*/) { return Value::text(self.to_bytes()); }
Value to_bytes(Self self, Args /*args*/) { return Value::bytes(self.to_bytes()); }
Value to_integer(Self self, Args /*args*/) { return self.to_integer(); }
Value to_real(Self self, Args /*args*/) { return self.to_real(); }
Value to_bool(Self self, Args /*args*/) { return self.to_bool(); }

// clang-format off
constexpr Method table[] = {
    {text, "length", 0, 0, [](Self s, Args) -> Value {
       return s.is_text() ? java_length(s.view()) : std::ssize(s.view()); }},
    {text, "isEmpty", 0, 0, [](Self s, Args) -> Value { return s.view().empty(); }},
    {text, "isBlank", 0, 0, [](Self s, Args) -> Value { return trim(s.view()).empty(); }},
    {text, "trim", 0, 0, trimmed},
    {text, "strip", 0, 0, trimmed},
    {text, "toUpperCase", 0, 0, [](Self s, Args) -> Value { return upper_case(s.view()); }},
    {text, "toLowerCase", 0, 0, [](Self s, Args) -> Value { return lower_case(s.view()); }},
    {text, "substring", 1, 2, [](Self s, Args a) {
       return slice(s, a.integer(0), a.integer(1, java_length(s.view()))); }},
    {text, "charAt", 1, 1, [](Self s, Args a) {
       const int64_t at = std::min<int64_t>(a.integer(0), INT32_MAX);
       return slice(s, at, at + 1); }},
    {text, "indexOf", 1, 2, [](Self s, Args a) {
       return position(s, s.view().find(a.text(0), byte_offset(s.view(), a.integer(1)))); }},
    {text, "lastIndexOf", 1, 1, [](Self s, Args a) {
       return position(s, s.view().rfind(a.text(0))); }},
    {text, "contains", 1, 1, [](Self s, Args a) -> Value {
       return s.view().find(a.text(0)) != npos; }},
    {text, "startsWith", 1, 1, [](Self s, Args a) -> Value {
       return s.view().starts_with(a.text(0)); }},
    {text, "endsWith", 1, 1, [](Self s, Args a) -> Value { return s.view().ends_with(a.text(0)); }},
    {text, "equals", 1, 1, [](Self s, Args a) -> Value { return a.text(0) == s.view(); }},
    {text, "equalsIgnoreCase", 1, 1, [](Self s, Args a) -> Value {
       return lower_case(s.view()) == lower_case(a.text(0)); }},
    {text, "concat", 1, 1, [](Self s, Args a) -> Value { return s.to_string() + a.text(0).str(); }},
    {text, "repeat", 1, 1, [](Self s, Args a) -> Value {
       return repeat_text(s.view(), a.integer(0)); }},
    {text, "replace", 2, 2, [](Self s, Args a) {
       return replace_text(s.to_bytes(), a.text(0), a.text(1)); }},
    {text, "replaceAll", 2, 2, [](Self s, Args a) -> Value {
       const Bytes replacement = a.text(1);
       return cached_regex(a.text(0)).replace_all(s.view(), replacement); }},
    {text, "replaceFirst", 2, 2, [](Self s, Args a) -> Value {
       const Bytes replacement = a.text(1);
       return cached_regex(a.text(0)).replace_first(s.view(), replacement); }},
    {text, "matches", 1, 1, [](Self s, Args a) -> Value {
       return cached_regex(a.text(0)).matches(s.view()); }},
    {text, "split", 1, 2, [](Self s, Args a) {
       return split_text(s.to_bytes(), a.text(0), a.integer(1)); }},
    {text, "hashCode", 0, 0, hash_code},
    {text, "getBytes", 0, 0, to_bytes},
    {text, "getName", 0, 0, [](Self s, Args) { return class_name(s, false); }},
    {text, "getCanonicalName", 0, 0, [](Self s, Args) { return class_name(s, false); }},
    {text, "getSimpleName", 0, 0, [](Self s, Args) { return class_name(s, true); }},

    {list, "size", 0, 0, count},
    {list, "length", 0, 0, count},
    {list, "isEmpty", 0, 0, has_none},
    {list, "get", 1, 1, [](Self s, Args a) { return item_at(s, a.integer(0)); }},
    {list, "getFirst", 0, 0, [](Self s, Args) { return item_at(s, 0); }},
    {list, "getLast", 0, 0, [](Self s, Args) { return item_at(s, 0, true); }},
    {list, "indexOf", 1, 1, [](Self s, Args a) { return index_in(s, a[0]); }},
    {list, "contains", 1, 1, [](Self s, Args a) -> Value { return index_in(s, a[0]) != -1; }},
    {list, "subList", 2, 2, sublist},
    {list, "iterator", 0, 0, [](Self s, Args) { return s; }},
    {list, "toArray", 0, 0, [](Self s, Args) { return s; }},

    {map, "size", 0, 0, count},
    {map, "isEmpty", 0, 0, has_none},
    {map, "get", 1, 1, [](Self s, Args a) { return s[a.text(0)]; }},
    {map, "getOrDefault", 2, 2, [](Self s, Args a) {
       const Map entries = s.to_map();
       const Value* found = entries.find(a.text(0));
       return found != nullptr ? *found : a[1]; }},
    {map, "containsKey", 1, 1, [](Self s, Args a) -> Value {
       return s.to_map().find(a.text(0)) != nullptr; }},
    {map, "containsValue", 1, 1, [](Self s, Args a) -> Value {
       return index_in(values_of(s, a), a[0]) != -1; }},
    {map, "values", 0, 0, values_of},
    {map, "keySet", 0, 0, [](Self s, Args) {
       return from_entries(s, [](const Map::Entry& entry) { return Value::text(entry.key); }); }},
    {map, "entrySet", 0, 0, [](Self s, Args) {
       return from_entries(s, [](const Map::Entry& entry) -> Value {
         return Map{{"key", Value::text(entry.key)}, {"value", entry.value}}; }); }},

    {number, "intValue", 0, 0, to_integer},
    {number, "longValue", 0, 0, to_integer},
    {number, "doubleValue", 0, 0, to_real},
    {date, "getTime", 0, 0, to_integer},

    {anything, "toString", 0, 0, to_text},
    {anything, "equals", 1, 1, [](Self s, Args a) -> Value { return equal(s, a[0]); }},
    {anything, "getClass", 0, 0, [](Self s, Args) -> Value {
       return "class " + std::string(java_class_of(s)); }},
    // Jackson's nodes and wrappers of bytes are plain values here.
    {anything, "asText", 0, 0, to_text},
    {anything, "asInt", 0, 0, to_integer},
    {anything, "asLong", 0, 0, to_integer},
    {anything, "asDouble", 0, 0, to_real},
    {anything, "asBoolean", 0, 0, to_bool},
    {anything, "asByteArray", 0, 0, to_bytes},
    {anything, "toByteArray", 0, 0, to_bytes},
};
// clang-format on

}  // namespace

bool Method::suits(const Value& value) const {
  const bool by_kind[] = {value.is_text() || value.kind() == Value::Kind::bytes,
                          value.is_list(),
                          value.is_map(),
                          value.is_number(),
                          value.kind() == Value::Kind::time,
                          true};
  return by_kind[static_cast<size_t>(of)];
}

std::span<const Method> methods() { return table; }

Value item_at(const Value& list, int64_t index, bool from_end) {
  if (from_end && index >= 0) index = size_of(list) - 1 - index;
  if (list.json().empty()) {
    const List items = list.to_list();
    if (index >= 0 && index < std::ssize(items)) return items[index];
  } else {
    const auto cursor = list.items();
    Value item;
    for (int64_t i = 0; i <= index && cursor->next(item); ++i) {
      if (i == index) return item;
    }
  }
  throw error(Code::bad_message, "Index {} out of bounds for length {}", index, size_of(list))
      .as("java.lang.IndexOutOfBoundsException");
}

int64_t size_of(const Value& value) {
  return static_cast<int64_t>(value.is_map() ? value.to_map().size() : value.to_list().size());
}

}  // namespace caravan::simple
