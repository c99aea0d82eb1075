#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "caravan/value.h"

// Route files name Java classes for conversions and for errors. These are their meanings here.
namespace caravan {

using Conversion = std::function<Value(const Value&)>;

// To "String", "java.lang.Integer", "byte[]", "java.util.Map" and so on; null stays null. Empty if
// the class has no native counterpart. `charset` is that of the bytes, when going to or from text.
Conversion conversion_to(std::string_view java_class, const std::string& charset = "");
// Whether `value` is what Java would hold as an instance of that class; nothing if it is unknown.
std::optional<bool> is_instance(const Value& value, std::string_view java_class);
// The class that Java would hold `value` as.
std::string_view java_class_of(const Value& value);

// How many steps up from the exception class `thrown` the class `caught` is; nothing if it is no
// ancestor. A class that is not known is taken to extend RuntimeException.
std::optional<int> exception_distance(std::string_view thrown, std::string_view caught);

}  // namespace caravan
