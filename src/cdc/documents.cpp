#include "cdc/documents.h"

#include "base/json.h"
#include "cdc/formats.h"

namespace caravan::cdc {
namespace {

using Kind = cql::Type::Kind;

// A key column keeps its maps as objects, so that the key can be read back.
Map mapping_of(const cql::Type& type, bool is_key) {
  Map stored_only{{"type", "object"}, {"enabled", false}};
  Map keyword{{"type", "keyword"}, {"ignore_above", 8191}};
  switch (type.kind) {
    case Kind::text:
    case Kind::ascii:
      return {{"type", "text"}, {"fields", Map{{"keyword", keyword}}}};
    case Kind::boolean:
      return {{"type", "boolean"}};
    case Kind::tinyint:
    case Kind::smallint:
    case Kind::int32:
    case Kind::bigint:
      return {{"type", "long"}};
    case Kind::float32:
    case Kind::float64:
    case Kind::decimal:
    case Kind::varint:
      return {{"type", "double"}, {"ignore_malformed", true}};
    case Kind::timestamp:
    case Kind::date:
      return {{"type", "date"}, {"ignore_malformed", true}};
    case Kind::blob:
    case Kind::custom:
      return {{"type", "binary"}};
    case Kind::list:
    case Kind::set:
    case Kind::vector:
      return mapping_of(type.parts[0], is_key);
    case Kind::tuple:
      return stored_only;
    case Kind::map:
      if (is_key) return stored_only;
      return {{"properties", Map{{"key", keyword}, {"value", mapping_of(type.parts[1], false)}}}};
    case Kind::user: {
      Map fields;
      for (size_t i = 0; i < type.fields.size(); ++i)
        fields.set(type.fields[i], mapping_of(type.parts[i], is_key));
      return {{"properties", fields}};
    }
    default:
      return keyword;
  }
}

}  // namespace

Map properties_of(const BaseTable& table) {
  Map properties{{partition_field, Map{{"type", "keyword"}}}};
  for (const cql::Column& column : table.primary_key())
    properties.set(column.name, mapping_of(column.type, true));
  for (const cql::Column& column : table.others)
    properties.set(column.name, mapping_of(column.type, false));
  return properties;
}

Bytes document_of(const BaseTable& table, const cql::Result& rows, size_t row, size_t columns) {
  const size_t key_size = table.partition_key.size() + table.clustering_key.size();
  std::string out = "{";
  for (size_t i = 0; i < columns; ++i) {
    const cql::Column& column = rows.columns()[i];
    json::write_string(out, column.name);
    const Value value = rows.value(row, i);
    json::write(out += ':', i < key_size ? value : with_pairs(column.type, value));
    out += ',';
  }
  json::write_string(out, partition_field);
  json::write_string(out += ':', id_of(table, partition_of(table, key_of(table, rows, row))));
  return Bytes(std::move(out += '}'));
}

std::optional<std::string> key_in(const BaseTable& table, const Bytes& document) {
  std::string key;
  try {
    const Value fields = Value::from_json(document);
    for (const cql::Column& column : table.primary_key()) {
      const Value value = fields[column.name];
      if (value.is_null()) return std::nullopt;
      std::string cell;
      cql::encode(cell, column.type, value);
      append_cell(key, cell);
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return key;
}

std::string_view partition_of(const BaseTable& table, std::string_view key) {
  binary::BigReader in(key);
  for (size_t i = 0; i < table.partition_key.size(); ++i) in.sized<int32_t>();
  return key.substr(0, key.size() - in.rest().size());
}

bool names_row(const BaseTable& table, std::string_view key) {
  return cells_of(key).size() == table.partition_key.size() + table.clustering_key.size();
}

}  // namespace caravan::cdc
