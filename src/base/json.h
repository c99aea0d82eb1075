#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "caravan/value.h"

// JSON below the level of Value::from_json and Value::to_json.
namespace caravan::json {

constexpr size_t max_depth = 1000;

// Throws an Error naming the line and column unless `text` is one valid document.
void validate(std::string_view text);
// `text` must be valid. It is returned itself when it has no white space to remove.
Bytes minify(const Bytes& text);

// Appends `value`, minified. Bytes become base64 and times milliseconds, as Jackson writes them.
void write(std::string& out, const Value& value);
// Appends `text` as a quoted string. Throws if it is not UTF-8.
void write_string(std::string& out, std::string_view text);

// These take valid, minified text, and share its bytes with what they return.
Value view(const Bytes& text);
Value member(const Bytes& object, std::string_view key);
Map members(const Bytes& object);
std::unique_ptr<Cursor> items(Bytes array);

}  // namespace caravan::json
