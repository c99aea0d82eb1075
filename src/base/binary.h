#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "caravan/value.h"

// The numbers and byte strings of binary protocols and stored formats.
namespace caravan::binary {

template <class T, std::endian order>
T load(const char* at) {
  std::array<char, sizeof(T)> raw{};
  for (size_t i = 0; i < sizeof(T); ++i) {
    raw[i] = at[order == std::endian::native ? i : sizeof(T) - 1 - i];
  }
  return std::bit_cast<T>(raw);
}

template <std::endian order, class T>
void store(char* at, T number) {
  const auto raw = std::bit_cast<std::array<char, sizeof(T)>>(number);
  for (size_t i = 0; i < sizeof(T); ++i) {
    at[i] = raw[order == std::endian::native ? i : sizeof(T) - 1 - i];
  }
}

// Appends to a string.
template <std::endian order>
class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  // The type is always named, so that the width shows: put<int32_t>(size).
  template <class T, class From>
  void put(From number) {
    char raw[sizeof(T)];
    store<order>(raw, static_cast<T>(number));
    out_.append(raw, sizeof raw);
  }
  // Overwrites a number put earlier, such as a length that was not yet known.
  template <class T, class From>
  void patch(size_t position, From number) {
    store<order>(out_.data() + position, static_cast<T>(number));
  }
  void bytes(std::string_view bytes) { out_ += bytes; }
  // A length of type T, then the bytes. The caller makes sure that the length fits.
  template <class T>
  void sized(std::string_view bytes) {
    put<T>(bytes.size());
    out_ += bytes;
  }
  size_t position() const { return out_.size(); }

 private:
  std::string& out_;
};

[[noreturn]] void throw_truncated();

// Reads from bytes that may be hostile: running past their end throws Code::corrupt.
template <std::endian order>
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T get() {
    return load<T, order>(bytes(sizeof(T)).data());
  }
  std::string_view bytes(size_t count) {
    if (count > rest_.size()) throw_truncated();
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  template <class T>
  std::string_view sized() {
    return bytes(static_cast<size_t>(get<T>()));
  }
  std::string_view rest() const { return rest_; }
  bool done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

using BigWriter = Writer<std::endian::big>;
using BigReader = Reader<std::endian::big>;
using LittleWriter = Writer<std::endian::little>;
using LittleReader = Reader<std::endian::little>;

// A value with its kinds, for stored formats. A stream is read and stored as bytes.
void write_value(LittleWriter& out, const Value& value);
Value read_value(LittleReader& in);

}  // namespace caravan::binary
