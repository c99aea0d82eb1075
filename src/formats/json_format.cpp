#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "engine/compiler.h"
#include "formats/formats.h"
#include "formats/json_indent.h"
#include "formats/lazy.h"

namespace caravan {
namespace {

struct JsonOptions {
  const json::Style* style = nullptr;
  bool sets_content_type = true;
  std::optional<Value::Kind> expected;
};

class JsonFormat final : public DataFormat {
 public:
  explicit JsonFormat(JsonOptions options) : options_(options) {}

  void marshal(Exchange& exchange) override {
    exchange.body = write(exchange.body);
    if (options_.sets_content_type) set_content_type(exchange.headers);
  }

  void unmarshal(Exchange& exchange) override {
    Value document = Value::from_json(exchange.body.to_bytes());
    if (options_.expected && !document.is_null() && document.kind() != *options_.expected) {
      throw error(Code::bad_message, "the JSON document is {}, but the route expects {}",
                  document.kind_name(), options_.expected == Value::Kind::map ? "a map" : "a list")
          .as("com.fasterxml.jackson.databind.exc.MismatchedInputException");
    }
    exchange.body = std::move(document);
  }

 private:
  // The parts of a split share one map of headers, so they can share the changed map too.
  void set_content_type(Map& headers) {
    if (headers.empty() || headers.begin() != given_headers_.begin()) {
      given_headers_ = typed_headers_ = headers;
      typed_headers_.set(Bytes::fixed("Content-Type"),
                         Value::text(Bytes::fixed("application/json")));
    }
    headers = typed_headers_;
  }

  Value write(const Value& body) const {
    if (options_.style != nullptr) {
      return Value::bytes(Bytes(json::indent(body.to_json(), *options_.style)));
    }
    if (body.is_list() && body.json().empty()) return write_list(body, array_);
    return Value::bytes(body.to_json());
  }

  JsonOptions options_;
  Map given_headers_;
  Map typed_headers_;
  std::shared_ptr<const ListLayout> array_{new ListLayout{"[", ",", "]", json::write}};
};

class JsonDefinition final : public FormatDefinition {
 public:
  void describe(OptionTable& table) override {
    table.add("library", library_, {"Jackson", "Gson", "Fastjson", "Jsonb", "Johnzon"},
              "Whose layout prettyPrint follows.");
    table.add("prettyPrint", pretty_, "Writes indented lines.");
    table.add("useList", use_list_, "Refuses a document that is not an array.");
    table.add("unmarshalType", type_, "The Java Map, List or JsonNode class to read.")
        .alias("unmarshalTypeName");
    table.add("collectionType", collection_type_, "The Java List class to read an array as.")
        .alias("collectionTypeName");
    table.add("contentTypeHeader", options_.sets_content_type,
              "Sets Content-Type to application/json when writing.");
    table.ignore(
        "useDefaultObjectMapper autoDiscoverObjectMapper autoDiscoverSchemaResolver "
        "combineUnicodeSurrogates maxStringLength");
    table.needs_java(
        "objectMapper jsonView include allowJmsType moduleClassNames moduleRefs enableFeatures "
        "disableFeatures allowUnmarshallType timezone schemaResolver namingStrategy "
        "dateFormatPattern");
  }

  std::shared_ptr<DataFormat> build(Compiler& compiler) override {
    if (pretty_) {
      options_.style = library_ == Library::jackson ? &json::jackson_style : &json::plain_style;
    }
    options_.expected = kind_of(type_, compiler);
    if (kind_of(collection_type_, compiler) || use_list_) options_.expected = Value::Kind::list;
    return std::make_shared<JsonFormat>(options_);
  }

 private:
  enum class Library : uint8_t { jackson, gson, fastjson, jsonb, johnzon };

  static std::optional<Value::Kind> kind_of(std::string_view java_class, Compiler& compiler) {
    const auto among = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::count(names, java_class.substr(java_class.rfind('.') + 1)) > 0;
    };
    if (among({"Map", "HashMap", "LinkedHashMap", "ObjectNode", "JsonObject"})) {
      return Value::Kind::map;
    }
    if (among({"List", "ArrayList", "LinkedList", "Collection", "ArrayNode", "JsonArray"})) {
      return Value::Kind::list;
    }
    if (!among({"", "Object", "JsonNode"})) {
      compiler.needs_java(
          error(Code::bad_config, "json cannot make the Java class {}", java_class)
              .hint("leave the type out: ${body.name} then reads the document's own fields"));
    }
    return std::nullopt;
  }

  JsonOptions options_;
  Library library_ = Library::jackson;
  bool pretty_ = false;
  bool use_list_ = false;
  std::string type_;
  std::string collection_type_;
};

}  // namespace

void add_json_format(Catalog& catalog) {
  catalog.formats.add<JsonDefinition>("json", "JSON, as maps and lists. Numbers keep every digit.");
}

}  // namespace caravan
