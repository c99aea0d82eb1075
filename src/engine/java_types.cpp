#include "engine/java_types.h"

#include <algorithm>
#include <utility>

#include "base/charset.h"
#include "base/error.h"
#include "base/text.h"

namespace caravan {
namespace {

using Kind = Value::Kind;

std::string_view simple_name(std::string_view java_class) {
  java_class = trim(java_class);
  if (java_class.ends_with(".class")) java_class.remove_suffix(6);
  return java_class.substr(java_class.find_last_of(".$") + 1);
}

bool among(std::string_view name, std::string_view names) {
  const auto words = split(names, ' ');
  return std::ranges::find(words, name) != words.end();
}

constexpr std::string_view text_classes = "String CharSequence StringBuilder StringBuffer";
constexpr std::string_view byte_classes = "byte[] Byte[] ByteBuffer";
constexpr std::string_view stream_classes =
    "InputStream Reader BufferedReader StreamCache File GenericFile";
constexpr std::string_view list_classes =
    "List ArrayList LinkedList Collection Iterable Iterator JsonArray";
constexpr std::string_view map_classes = "Map HashMap LinkedHashMap JsonObject";

bool is_binary(const Value& value) {
  return value.kind() == Kind::bytes || value.kind() == Kind::stream;
}

template <class T>
Value to_narrow_integer(const Value& value) {
  const int64_t number = value.to_integer();
  if (std::in_range<T>(number)) return number;
  throw error(Code::bad_message, "{} does not fit in {} bits", number, 8 * sizeof(T))
      .as("org.apache.camel.TypeConversionException");
}

Value to_exact_number(const Value& value) {
  Value number = Value::from_json(value.to_bytes());
  return number.is_number() ? number : Value(value.to_real());
}

Conversion non_null_conversion(std::string_view name, const std::string& charset) {
  if (among(name, text_classes)) {
    return [charset](const Value& value) {
      const bool recoded = !charset.empty() && is_binary(value);
      return Value::text((recoded ? recode(value, charset, "UTF-8") : value).to_bytes());
    };
  }
  if (among(name, byte_classes) || among(name, stream_classes)) {
    return [charset, streams = among(name, stream_classes)](const Value& value) {
      if (streams && is_binary(value)) return value;
      const bool recoded = !charset.empty() && !is_binary(value);
      return Value::bytes((recoded ? recode(value, "UTF-8", charset) : value).to_bytes());
    };
  }
  if (among(name, "Long long")) return to_narrow_integer<int64_t>;
  if (among(name, "Integer int")) return to_narrow_integer<int32_t>;
  if (among(name, "Short short")) return to_narrow_integer<int16_t>;
  if (among(name, "Byte byte")) return to_narrow_integer<int8_t>;
  if (among(name, "BigDecimal BigInteger Number")) return to_exact_number;
  if (among(name, "Double double Float float")) return &Value::to_real;
  if (among(name, "Boolean boolean")) {
    return [](const Value& value) { return Value::text(value.to_bytes()).to_bool(); };
  }
  if (among(name, list_classes)) {
    return [](const Value& value) { return value.is_list() ? value : Value(List{value}); };
  }
  if (among(name, map_classes)) return &Value::to_map;
  if (name == "Date") return [](const Value& value) { return Value::time(value.to_integer()); };
  if (name == "Object") return [](const Value& value) { return value; };
  return nullptr;
}

struct Family {
  std::string_view parent;
  std::string_view children;
};

// Every class not listed extends RuntimeException.
constexpr Family families[] = {
    {"Throwable", "Exception Error"},
    {"Error", "AssertionError VirtualMachineError LinkageError"},
    {"VirtualMachineError", "OutOfMemoryError StackOverflowError"},
    {"Exception",
     "RuntimeException IOException InterruptedException TimeoutException ExecutionException "
     "SQLException JMSException ParseException CamelException GeneralSecurityException "
     "ClassNotFoundException SAXException URISyntaxException"},
    {"IOException",
     "FileNotFoundException EOFException SocketException UnknownHostException ZipException "
     "InterruptedIOException CharacterCodingException UnsupportedEncodingException SSLException "
     "FileSystemException JacksonException MalformedURLException"},
    {"SocketException", "ConnectException BindException NoRouteToHostException"},
    {"InterruptedIOException", "SocketTimeoutException"},
    {"FileSystemException", "NoSuchFileException AccessDeniedException"},
    {"JacksonException", "JsonProcessingException"},
    {"JsonProcessingException", "JsonParseException JsonMappingException"},
    {"JsonMappingException", "MismatchedInputException"},
    {"IllegalArgumentException", "NumberFormatException PatternSyntaxException"},
    {"IndexOutOfBoundsException", "ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException"},
    {"CamelException", "CamelExchangeException HttpOperationFailedException"},
    {"CamelExchangeException",
     "ValidationException ExchangeTimedOutException InvalidPayloadException NoSuchHeaderException "
     "RollbackExchangeException DirectConsumerNotAvailableException "
     "SedaConsumerNotAvailableException ClosedCorrelationKeyException"},
    {"ValidationException", "PredicateValidationException SchemaValidationException"},
    {"RuntimeCamelException",
     "TypeConversionException RuntimeExchangeException ExpressionEvaluationException "
     "GenericFileOperationFailedException ResolveEndpointFailedException NoSuchEndpointException "
     "RuntimeBeanExpressionException NoSuchBeanException"},
    {"RuntimeExchangeException", "CamelExecutionException"},
};

}  // namespace

Conversion conversion_to(std::string_view java_class, const std::string& charset) {
  Conversion convert = non_null_conversion(simple_name(java_class), charset);
  if (!convert) return nullptr;
  return [convert = std::move(convert)](const Value& value) {
    return value.is_null() ? value : convert(value);
  };
}

std::string_view java_class_of(const Value& value) {
  if (value.kind() == Kind::integer && !std::in_range<int32_t>(value.to_integer()))
    return "java.lang.Long";
  constexpr std::string_view by_kind[] = {"null",
                                          "java.lang.Boolean",
                                          "java.lang.Integer",
                                          "java.lang.Double",
                                          "java.lang.Double",
                                          "java.util.Date",
                                          "java.lang.String",
                                          "byte[]",
                                          "java.io.InputStream",
                                          "java.util.ArrayList",
                                          "java.util.LinkedHashMap"};
  return by_kind[static_cast<size_t>(value.kind())];
}

std::optional<bool> is_instance(const Value& value, std::string_view java_class) {
  const std::string_view name = simple_name(java_class);
  if (!non_null_conversion(name, "")) return std::nullopt;
  if (name == "Object") return !value.is_null();
  if (name == "Number") return value.is_number();
  if (name == "Long" || name == "long") return value.kind() == Kind::integer;
  if (name == "CharSequence") return value.is_text();
  if (among(name, list_classes)) return value.is_list();
  if (among(name, map_classes)) return value.is_map();
  if (among(name, stream_classes)) return value.kind() == Kind::stream;
  return equals_ignoring_case(name == "int" ? "Integer" : name, simple_name(java_class_of(value)));
}

std::optional<int> exception_distance(std::string_view thrown, std::string_view caught) {
  std::string_view name = simple_name(thrown);
  for (int distance = 0;; ++distance) {
    if (name == simple_name(caught)) return distance;
    if (name == "Throwable") return std::nullopt;
    const auto* family = std::ranges::find_if(
        families, [&](const Family& candidate) { return among(name, candidate.children); });
    name = family != std::end(families) ? family->parent : "RuntimeException";
  }
}

}  // namespace caravan
