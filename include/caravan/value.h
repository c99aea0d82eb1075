#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "caravan/bytes.h"

namespace caravan {

class Cursor;
class List;
class Map;
class Reader;
class Sequence;
class Stream;

// A body, header or property. Values are immutable and cheap to copy, and may cross threads.
// A conversion that cannot be made throws Error.
class Value {
 public:
  enum class Kind : uint8_t {
    null,
    boolean,
    integer,
    real,
    decimal,  // A number kept as its digits: it has a fraction or exponent, or exceeds 64 bits.
    time,     // Milliseconds since 1970.
    text,     // UTF-8.
    bytes,
    stream,  // Bytes that are not in memory, such as a file's.
    list,
    map,
  };

  // The most that is read into memory when a step needs the whole of a stream.
  static constexpr size_t max_in_memory = size_t{256} << 20;

  Value() noexcept {}  // NOLINT(modernize-use-equals-default): lets a const Value be null.
  // NOLINTBEGIN(google-explicit-constructor): `header("n", 3)` should read as it does in Java.
  Value(std::same_as<bool> auto flag) : kind_(Kind::boolean), integer_(flag) {}
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Value(T number) : kind_(Kind::integer), integer_(static_cast<int64_t>(number)) {}
  Value(double number) : kind_(Kind::real), real_(number) {}
  Value(const char* text) : Value(Kind::text, Bytes(text)) {}
  Value(std::string_view text) : Value(Kind::text, Bytes(text)) {}
  Value(std::string text) : Value(Kind::text, Bytes(std::move(text))) {}
  Value(List list);
  Value(Map map);
  Value(std::shared_ptr<const Stream> stream);
  Value(std::shared_ptr<const Sequence> lazy_list);
  // NOLINTEND(google-explicit-constructor)

  static Value text(Bytes text) { return {Kind::text, std::move(text)}; }
  static Value bytes(Bytes bytes) { return {Kind::bytes, std::move(bytes)}; }
  // `digits` must be a valid JSON number.
  static Value decimal(Bytes digits) { return {Kind::decimal, std::move(digits)}; }
  static Value time(int64_t milliseconds);

  // Validates a whole JSON document. Objects and arrays are taken apart only as far as they are
  // read, and numbers keep their digits.
  static Value from_json(const Bytes& json);
  // Minified JSON. An unchanged object or array is written from its own bytes.
  Bytes to_json() const;

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::null; }
  bool is_number() const { return kind_ >= Kind::integer && kind_ <= Kind::decimal; }
  bool is_text() const { return kind_ == Kind::text; }
  bool is_list() const { return kind_ == Kind::list; }
  bool is_map() const { return kind_ == Kind::map; }

  // Text, bytes or digits in place; empty for other kinds.
  std::string_view view() const {
    return holds_bytes() ? std::string_view(data_, size_) : std::string_view("");
  }

  bool to_bool() const;
  int64_t to_integer() const;
  double to_real() const;
  // The bytes of text, bytes or a stream. Other kinds print as in Java: `{a=1}`, `[1, 2]`, `1.0`.
  // Null gives no bytes.
  Bytes to_bytes() const;
  std::string to_string() const { return to_bytes().str(); }
  void append_to(std::string& out) const;
  List to_list() const;
  Map to_map() const;

  // A map's value for `key`; null if there is none or this is no map.
  Value operator[](std::string_view key) const;
  // Reads a list item by item, without building it if it is lazy.
  std::unique_ptr<Cursor> items() const;
  // Reads to_bytes() piece by piece, without loading it if it is a stream.
  std::unique_ptr<Reader> read() const;
  // Null unless this is a stream.
  const Stream* stream() const;
  // The minified text of an object or array that came from JSON; otherwise empty.
  std::string_view json() const {
    return form_ == Form::json ? std::string_view(data_, size_) : std::string_view();
  }

  // The same value, keeping no larger buffer alive. Use before holding for long.
  Value compact() const;
  // Roughly the memory it takes.
  size_t weight() const { return data_ != nullptr ? size_ : tree_weight(); }
  // "text", "a map" and so on, for messages.
  std::string_view kind_name() const;

  // Equal kinds and equal content.
  friend bool operator==(const Value& left, const Value& right);

 private:
  friend struct JsonAccess;
  enum class Form : uint8_t { plain, json, sequence };

  Value(Kind kind, Bytes bytes, Form form = Form::plain)
      : kind_(kind),
        form_(form),
        owner_(std::move(bytes.owner_)),
        data_(bytes.data()),
        size_(bytes.size()) {}
  bool holds_bytes() const { return data_ != nullptr && form_ == Form::plain; }
  Bytes held() const { return {owner_, {data_, size_}}; }
  size_t tree_weight() const;

  Kind kind_ = Kind::null;
  Form form_ = Form::plain;
  detail::Hold owner_;
  const char* data_ = nullptr;
  union {
    size_t size_ = 0;
    int64_t integer_;
    double real_;
  };
};

// Values in order. Copies share the items until one of them is changed.
class List {
 public:
  List() = default;
  List(std::initializer_list<Value> items) : List(std::vector<Value>(items)) {}
  explicit List(std::vector<Value> items);

  std::span<const Value> items() const;
  size_t size() const { return items().size(); }
  bool empty() const { return items().empty(); }
  const Value& operator[](size_t index) const { return items()[index]; }
  const Value* begin() const { return items().data(); }
  const Value* end() const { return begin() + size(); }

  void push_back(Value item) { edit().push_back(std::move(item)); }
  // The items for changing, valid until this list is next copied.
  std::vector<Value>& edit();

 private:
  friend class Value;
  detail::Hold node_;
};

// Values by name, in the order first set. Copies share the entries until one of them is changed.
class Map {
 public:
  struct Entry {
    Bytes key;
    Value value;
  };

  Map() = default;
  Map(std::initializer_list<std::pair<std::string_view, Value>> entries);
  // A map whose look-ups ignore ASCII case, as headers do. Keys keep their first spelling.
  static Map ignoring_case() {
    Map map;
    map.ignores_case_ = true;
    return map;
  }

  std::span<const Entry> entries() const;
  size_t size() const { return entries().size(); }
  bool empty() const { return entries().empty(); }
  const Entry* begin() const { return entries().data(); }
  const Entry* end() const { return begin() + size(); }

  // Valid until this map is next changed.
  const Value* find(std::string_view key) const;
  // Null if absent.
  const Value& operator[](std::string_view key) const;

  void set(const Bytes& key, Value value);
  void set(std::string_view key, Value value) { set(Bytes(key), std::move(value)); }
  void set_all(const Map& other);
  bool erase(std::string_view key);
  void clear() { node_ = {}; }
  void reserve(size_t count);

  Map compact() const;
  size_t weight() const;

 private:
  friend class Value;
  detail::Hold node_;
  bool ignores_case_ = false;
};

// Yields the bytes of a stream. Throws Error if they cannot be read.
class Reader {
 public:
  virtual ~Reader() = default;
  // The next piece; empty only at the end.
  virtual Bytes next() = 0;
};

// Bytes that can be read, any number of times, without holding them all in memory.
class Stream {
 public:
  virtual ~Stream() = default;
  // The reader may outlive the stream.
  virtual std::unique_ptr<Reader> open() const = 0;
  virtual std::optional<uint64_t> size() const { return std::nullopt; }
};

// Yields the items of a list. Throws Error if they cannot be read.
class Cursor {
 public:
  virtual ~Cursor() = default;
  // False at the end.
  virtual bool next(Value& item) = 0;
};

// A list that is computed while it is read, such as the rows of a large file.
class Sequence {
 public:
  virtual ~Sequence() = default;
  // The cursor may outlive the sequence.
  virtual std::unique_ptr<Cursor> open() const = 0;
};

}  // namespace caravan
