#include "caravan/value.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ctime>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace caravan {
namespace {

template <class T>
struct Boxed final : detail::Shared {
  explicit Boxed(std::shared_ptr<const T> content) : content(std::move(content)) {}
  std::shared_ptr<const T> content;
};

template <class T>
const T& unbox(const detail::Hold& hold) {
  return *static_cast<const Boxed<T>*>(hold.get())->content;
}

class ListCursor final : public Cursor {
 public:
  explicit ListCursor(List list) : list_(std::move(list)) {}
  bool next(Value& item) override {
    if (position_ == list_.size()) return false;
    item = list_[position_++];
    return true;
  }

 private:
  List list_;
  size_t position_ = 0;
};

class BytesReader final : public Reader {
 public:
  explicit BytesReader(Bytes bytes) : bytes_(std::move(bytes)) {}
  Bytes next() override { return std::exchange(bytes_, {}); }

 private:
  Bytes bytes_;
};

Error cannot_convert(const Value& value, std::string_view target) {
  const std::string shown = value.view().empty() ? std::string(value.kind_name())
                                                 : "'" + printable(value.view(), 60) + "'";
  return error(Code::bad_message, "cannot convert {} to {}", shown, target)
      .as("org.apache.camel.TypeConversionException");
}

Error not_a_number(const Value& value, std::string_view target) {
  const Error cause =
      error(Code::bad_message, "For input string: \"{}\"", printable(value.view(), 60));
  return cannot_convert(value, target).caused_by(cause.as("java.lang.NumberFormatException"));
}

Bytes read_all(const Stream& stream) {
  const auto check = [](uint64_t size) {
    if (size <= Value::max_in_memory) return;
    throw error(Code::bad_message, "the body exceeds the {} MiB that a step may load at once",
                Value::max_in_memory >> 20)
        .hint("split it first, with streaming: true");
  };
  check(stream.size().value_or(0));
  const auto reader = stream.open();
  Bytes first = reader->next();
  Bytes piece = first.empty() ? first : reader->next();
  if (piece.empty()) return first;
  std::string all = first.str();
  all.reserve(stream.size().value_or(0));
  for (; !piece.empty(); piece = reader->next()) {
    check(all.size() + piece.size());
    all += piece.view();
  }
  return Bytes(std::move(all));
}

// As Java's Double.toString.
void append_real(std::string& out, double number) {
  if (!std::isfinite(number)) {
    out += std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    return;
  }
  const bool plain = number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7);
  char buffer[40];
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view text(buffer, std::to_chars(buffer, std::end(buffer), number, format).ptr);
  const std::string_view digits = text.substr(0, text.find('e'));
  out += digits;
  if (digits.find('.') == std::string_view::npos) out += ".0";
  if (!plain) out += fmt::format("E{}", parse_integer(text.substr(digits.size() + 1)).value_or(0));
}

// As Java's Date.toString.
void append_time(std::string& out, int64_t milliseconds) {
  const time_t seconds = milliseconds / 1000;
  tm parts{};
  localtime_r(&seconds, &parts);
  char buffer[64];
  out.append(buffer, strftime(buffer, sizeof buffer, "%a %b %d %H:%M:%S %Z %Y", &parts));
}

void append_member(std::string& out, const Value& value) {
  if (value.is_null()) out += "null";
  value.append_to(out);
}

}  // namespace

Value::Value(List list) : kind_(Kind::list), owner_(std::move(list.node_)) {}

Value::Value(Map map)
    : kind_(Kind::map), owner_(std::move(map.node_)), integer_(map.ignores_case_) {}

Value::Value(std::shared_ptr<const Stream> stream)
    : kind_(Kind::stream), owner_(new Boxed<Stream>(std::move(stream))) {}

Value::Value(std::shared_ptr<const Sequence> lazy_list)
    : kind_(Kind::list), form_(Form::sequence), owner_(new Boxed<Sequence>(std::move(lazy_list))) {}

Value Value::time(int64_t milliseconds) {
  Value value(milliseconds);
  value.kind_ = Kind::time;
  return value;
}

bool Value::to_bool() const {
  if (kind_ == Kind::boolean) return integer_ != 0;
  if (equals_ignoring_case(view(), "true")) return true;
  if (equals_ignoring_case(view(), "false")) return false;
  throw cannot_convert(*this, "true or false");
}

int64_t Value::to_integer() const {
  if (kind_ == Kind::integer || kind_ == Kind::time) return integer_;
  if (kind_ == Kind::stream) return bytes(to_bytes()).to_integer();
  if (is_number()) {
    // Dropping a fraction is Java's cast; beyond 2^53 a double would change whole digits too.
    const std::string_view whole = view().substr(0, view().find('.'));
    if (view().find_first_of("eE") == std::string_view::npos) {
      if (const auto number = parse_integer(whole)) return *number;
    }
    if (std::abs(to_real()) < 0x1p53) return static_cast<int64_t>(to_real());
  } else if (const auto number = parse_integer(view())) {
    return *number;
  }
  throw not_a_number(*this, "a whole number");
}

double Value::to_real() const {
  if (kind_ == Kind::real) return real_;
  if (kind_ == Kind::integer) return static_cast<double>(integer_);
  if (kind_ == Kind::stream) return bytes(to_bytes()).to_real();
  if (const auto number = parse_real(trim(view()))) return *number;
  throw not_a_number(*this, "a number");
}

Bytes Value::to_bytes() const {
  if (holds_bytes()) return held();
  if (kind_ == Kind::stream) return read_all(*stream());
  std::string text;
  append_to(text);
  return Bytes(std::move(text));
}

void Value::append_to(std::string& out) const {
  const char* separator = "";
  switch (kind_) {
    case Kind::null:
      return;
    case Kind::boolean:
      out += integer_ != 0 ? "true" : "false";
      return;
    case Kind::integer: {
      char buffer[24];
      out.append(buffer, std::to_chars(buffer, std::end(buffer), integer_).ptr - buffer);
      return;
    }
    case Kind::real:
      return append_real(out, real_);
    case Kind::time:
      return append_time(out, integer_);
    case Kind::decimal:
    case Kind::text:
    case Kind::bytes:
      out += view();
      return;
    case Kind::stream:
      out += to_bytes().view();
      return;
    case Kind::list:
      out += '[';
      for (const Value& item : to_list()) {
        out += std::exchange(separator, ", ");
        append_member(out, item);
      }
      out += ']';
      return;
    case Kind::map:
      out += '{';
      for (const auto& [key, value] : to_map()) {
        out.append(std::exchange(separator, ", ")).append(key.view()) += '=';
        append_member(out, value);
      }
      out += '}';
      return;
  }
}

List Value::to_list() const {
  if (!is_list()) throw cannot_convert(*this, "a list");
  List list;
  if (form_ == Form::plain) {
    list.node_ = owner_;
    return list;
  }
  const auto cursor = items();
  std::vector<Value>& all = list.edit();
  for (Value item; cursor->next(item);) all.push_back(std::move(item));
  return list;
}

Map Value::to_map() const {
  if (!is_map()) throw cannot_convert(*this, "a map");
  if (form_ == Form::json) return json::members(held());
  Map map;
  map.node_ = owner_;
  map.ignores_case_ = integer_ != 0;
  return map;
}

Value Value::operator[](std::string_view key) const {
  if (!is_map()) return {};
  return form_ == Form::json ? json::member(held(), key) : to_map()[key];
}

std::unique_ptr<Cursor> Value::items() const {
  if (form_ == Form::sequence) return unbox<Sequence>(owner_).open();
  if (form_ == Form::json && is_list()) return json::items(held());
  return std::make_unique<ListCursor>(to_list());
}

std::unique_ptr<Reader> Value::read() const {
  if (kind_ == Kind::stream) return stream()->open();
  return std::make_unique<BytesReader>(to_bytes());
}

const Stream* Value::stream() const {
  return kind_ == Kind::stream ? &unbox<Stream>(owner_) : nullptr;
}

Value Value::compact() const {
  if (data_ != nullptr) return {kind_, held().compact(), form_};
  if (is_map()) return to_map().compact();
  if (!is_list() || form_ != Form::plain) return *this;
  List list = to_list();
  for (Value& item : list.edit()) item = item.compact();
  return list;
}

size_t Value::tree_weight() const {
  if (is_map()) return to_map().weight();
  size_t total = 0;
  if (is_list() && form_ == Form::plain) {
    for (const Value& item : to_list()) total += sizeof(Value) + item.weight();
  }
  return total;
}

std::string_view Value::kind_name() const {
  constexpr std::string_view names[] = {"null",     "a boolean", "a number", "a number",
                                        "a number", "a date",    "text",     "bytes",
                                        "a stream", "a list",    "a map"};
  return names[static_cast<size_t>(kind_)];
}

bool operator==(const Value& left, const Value& right) {
  if (left.kind_ != right.kind_) return false;
  switch (left.kind_) {
    case Value::Kind::null:
      return true;
    case Value::Kind::boolean:
    case Value::Kind::integer:
    case Value::Kind::time:
      return left.integer_ == right.integer_;
    case Value::Kind::real:
      return left.real_ == right.real_;
    case Value::Kind::list:
      return std::ranges::equal(left.to_list(), right.to_list());
    case Value::Kind::map: {
      const Map ours = left.to_map();
      const Map theirs = right.to_map();
      return ours.size() == theirs.size() &&
             std::ranges::all_of(ours, [&](const Map::Entry& entry) {
               const Value* other = theirs.find(entry.key);
               return other != nullptr && *other == entry.value;
             });
    }
    default:
      return left.to_bytes() == right.to_bytes();
  }
}

}  // namespace caravan
