#include "components/cassandra/binding.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace caravan::cassandra {
namespace {

using Kind = cql::Type::Kind;

Error mismatch(const cql::Prepared& prepared, const std::string& what_the_body_has) {
  std::vector<std::string> names;
  for (const cql::Column& variable : prepared.variables) names.push_back(variable.name.str());
  return error(Code::bad_message, "the statement takes ({}), but the body {}",
               printable(join(names, ", ")), what_the_body_has);
}

// CQL folds names to lower case, and the fields of a file often are not.
const Value* find_field(const Map& fields, std::string_view name) {
  if (const Value* exact = fields.find(name)) return exact;
  const auto* similar = std::ranges::find_if(
      fields, [&](const Map::Entry& field) { return equals_ignoring_case(trim(field.key), name); });
  return similar == fields.end() ? nullptr : &similar->value;
}

cql::Statement bind_fields(const cql::PreparedPtr& prepared, const Map& fields) {
  cql::Statement statement(prepared);
  bool any = false;
  for (const cql::Column& variable : prepared->variables) {
    const Value* value = find_field(fields, variable.name);
    value != nullptr ? statement.add(*value) : statement.add_unset();
    any = any || value != nullptr;
  }
  if (any) return statement;
  if (prepared->variables.size() == 1 && !prepared->variables[0].type.is_scalar())
    return cql::Statement(prepared, {fields});
  std::vector<std::string> names;
  for (const auto& field : fields) names.push_back(field.key.str());
  throw mismatch(*prepared, "has the fields (" + printable(join(names, ", ")) + ")");
}

}  // namespace

cql::Statement bind_body(const cql::PreparedPtr& prepared, const Value& body) {
  const std::vector<cql::Column>& variables = prepared->variables;
  if (variables.empty()) return cql::Statement(prepared);
  if (body.is_map()) {
    if (variables.size() == 1 && variables[0].name == "[json]")
      return cql::Statement(prepared, {Value::text(body.to_json())});
    return bind_fields(prepared, body.to_map());
  }
  if (body.is_list()) {
    const List values = body.to_list();
    if (values.size() != variables.size())
      throw mismatch(*prepared, fmt::format("has {} values", values.size()));
    cql::Statement statement(prepared);
    for (const Value& value : values) statement.add(value);
    return statement;
  }
  if (body.is_null() || variables.size() != 1) {
    throw mismatch(*prepared, fmt::format("is {}", body.kind_name()))
        .hint("make it a list or a map, for example with unmarshal");
  }
  // A whole body is not a JSON field, so it is not base64.
  const bool raw = variables[0].type.kind == Kind::blob && body.is_text();
  return cql::Statement(prepared, {raw ? Value::bytes(body.to_bytes()) : body});
}

}  // namespace caravan::cassandra
