#include "base/error.h"
#include "base/text.h"
#include "components/search/search.h"

namespace caravan::search {

Operation parse_operation(std::string_view name, Code code) {
  static constexpr std::pair<std::string_view, Operation> known[] = {
      {"INDEX", Operation::index},   {"UPDATE", Operation::update},
      {"DELETE", Operation::remove}, {"BULK_INDEX", Operation::bulk},
      {"Bulk", Operation::bulk},     {"GET_BY_ID", Operation::get},
      {"GetById", Operation::get},   {"MULTIGET", Operation::multi_get},
      {"SEARCH", Operation::search}, {"MULTISEARCH", Operation::multi_search},
      {"EXISTS", Operation::exists}, {"DeleteIndex", Operation::delete_index},
      {"Ping", Operation::ping},     {"SCAN_SCROLL", Operation::scan}};
  for (const auto& [spelling, operation] : known) {
    if (equals_ignoring_case(name, spelling)) return operation;
  }
  std::vector<std::string> names;
  for (const auto& entry : known) names.emplace_back(entry.first);
  const std::string near = suggest(name, names);
  throw error(code, "there is no operation '{}'", printable(name))
      .hint(near.empty() ? "use one of " + join(names, ", ") : near);
}

const Value& Call::header(std::string_view name, std::string_view plain_name) const {
  if (!options.is_eshttp()) {
    for (const auto& [key, value] : exchange.headers) {
      const size_t split = options.header_prefix.size();
      if (key.size() == split + name.size() && !value.is_null() &&
          equals_ignoring_case(key.view().substr(split), name) &&
          equals_ignoring_case(key.view().substr(0, split), options.header_prefix)) {
        return value;
      }
    }
  }
  return exchange.headers[plain_name];
}

Operation Call::operation() const {
  if (const Value& named = header("Operation", "operation"); !named.is_null())
    return parse_operation(named.to_bytes(), Code::bad_message);
  if (options.operation) return *options.operation;
  throw Error(Code::bad_message, "neither the URI nor a header names an operation")
      .as("java.lang.IllegalArgumentException");
}

// In eshttp the URI beats the header, and in Camel's components the header beats the URI. But a
// scan's own header must not send a copy back where it came from.
Bytes Call::optional_index() const {
  const Value& named = header("IndexName", index_header);
  const bool yields = options.is_eshttp() || named.is_null() ||
                      (&named == exchange.headers.find(index_header) &&
                       named == exchange.properties[scanned_property]);
  return yields && !options.index.empty() ? Bytes(options.index) : named.to_bytes();
}

Bytes Call::index() const {
  Bytes name = optional_index();
  if (name.empty()) throw Error(Code::bad_message, "neither the URI nor a header gives indexName");
  return name;
}

Bytes Call::id_in_body() const {
  const Value& body = exchange.body;
  Bytes found = body.is_null() || body.is_map() || body.is_list() ? Bytes() : body.to_bytes();
  if (found.empty()) throw Error(Code::bad_message, "the body must be the document's id");
  return found;
}

Value structured(const Value& value) {
  const bool is_json =
      value.is_text() || value.kind() == Value::Kind::bytes || value.stream() != nullptr;
  return is_json ? Value::from_json(value.to_bytes()) : value;
}

Value Call::structured_body() const {
  Value body = structured(exchange.body);
  if (body.is_map() || body.is_list()) return body;
  throw error(Code::bad_message, "the body must be a map, a list or their JSON, not {}",
              body.kind_name());
}

Error as_outage_if_denied(const Error& failure) {
  if (failure.code() != Code::denied) return failure;
  return Error(Code::unavailable, failure.message()).as(failure.java_class());
}

Cluster::Cluster(ClientOptions options, BulkLimits limits) {
  open_.emplace(std::move(options), limits);
}

Cluster::Open& Cluster::open() {
  if (!open_) throw Error(Code::stopped, "stopped before the request was sent");
  return *open_;
}

Task<> Cluster::stop() {
  open_.reset();
  return {};
}

}  // namespace caravan::search
