#include "cdc/formats.h"

#include <algorithm>
#include <ctime>

#include "base/error.h"
#include "base/json.h"

namespace caravan::cdc {
namespace {

using Kind = cql::Type::Kind;

// Writes the members of one JSON object.
class Object {
 public:
  explicit Object(std::string& out) : out_(out) { out_ += '{'; }
  ~Object() { out_ += '}'; }

  // The caller then appends the value.
  std::string& member(std::string_view name) {
    if (!std::exchange(is_empty_, false)) out_ += ',';
    json::write_string(out_, name);
    return out_ += ':';
  }
  void add(std::string_view name, const Value& value) { json::write(member(name), value); }
  void add_text(std::string_view name, std::string_view text) {
    json::write_string(member(name), text);
  }

 private:
  std::string& out_;
  bool is_empty_ = true;
};

// The keys, elements or field names that a change takes out of a column.
Value removed_from(const Change& change, const Field& field) {
  Value removed = field.removed ? change.value(*field.removed) : Value();
  if (field.type.kind != Kind::user || removed.is_null()) return removed;
  List names;
  for (const Value& index : removed.to_list())
    names.push_back(field.type.fields.at(index.to_integer()));
  return names;
}

// In a user type's delta a null field is untouched, so it is left out.
Value added_to(const Change& change, const Field& field) {
  Value added = change.value(field.value);
  if (field.type.kind != Kind::user || !field.has_elements() || added.is_null()) return added;
  Map fields;
  for (const auto& [name, value] : added.to_map()) {
    if (!value.is_null()) fields.set(name, value);
  }
  return fields;
}

void add_key(Object& object, const Change& change) {
  for (const Field& field : change.layout().key().first(change.key_length()))
    object.add(field.name, change.value(field.value));
}

// Whether a row of the log says anything of a column.
bool speaks_of(const Change& change, const Field& field) {
  if (change.operation() != OperationType::post_image) return change.touches(field);
  const bool is_static_row = change.key_length() < change.layout().key_size;
  return is_static_row == (field.kind == ColumnKind::static_column);
}

void write_cells(std::string& out, const Change* change) {
  if (change == nullptr) return json::write(out, {});
  Object row(out);
  for (const Field& field : change->layout().key()) row.add(field.name, change->value(field.value));
  for (const Field& field : change->layout().others()) {
    if (!speaks_of(*change, field)) {
      row.add(field.name, {});
      continue;
    }
    Object cell(row.member(field.name));
    cell.add("value", with_pairs(field.type, change->is_image() ? image_value(*change, field)
                                                                : added_to(*change, field)));
    if (!field.has_elements() || change->is_image()) continue;
    cell.add("cleared", change->is_deleted(field));
    cell.add("removed", removed_from(*change, field));
  }
}

void add_source(Object& envelope, const BaseTable& table, int64_t time, bool is_snapshot) {
  envelope.add("ts_ms", epoch_milliseconds());
  envelope.add("transaction", {});
  Object source(envelope.member("source"));
  source.add_text("version", CARAVAN_VERSION);
  source.add_text("connector", "scylla");
  source.add_text("name", "caravan");
  source.add("ts_ms", time / 1000);
  source.add("ts_us", time);
  source.add_text("snapshot", is_snapshot ? "true" : "false");
  source.add_text("db", table.keyspace);
  source.add_text("keyspace_name", table.keyspace);
  source.add_text("table_name", table.name);
}

void add_heading(Object& object, const BaseTable& table, std::string_view operation, int64_t time) {
  object.add_text("keyspace", table.keyspace);
  object.add_text("table", table.name);
  object.add_text("operation", operation);
  object.add("time", time);
}

std::string local_time(int64_t microseconds) {
  const std::time_t seconds = microseconds / 1'000'000;
  std::tm parts{};
  localtime_r(&seconds, &parts);
  char text[32];
  std::strftime(text, sizeof text, "%d/%m/%Y, %H:%M:%S", &parts);
  return fmt::format("{}.{:03}", text, microseconds / 1000 % 1000);
}

std::string shown(const Value& value) {
  if (value.kind() == Value::Kind::bytes) return "0x" + to_hex(value.view());
  return printable(value.is_text() ? value.to_bytes() : value.to_json(), SIZE_MAX);
}

// A value that does not fit goes on in further lines.
void write_line(std::string& out, std::string_view label, std::string_view value) {
  constexpr size_t width = 54;
  const std::string text = fmt::format("{} {}", label, value);
  const auto begins_character = [](char c) { return (c & 0xC0) != 0x80; };
  if (const size_t size = std::ranges::count_if(text, begins_character); size <= width) {
    out.append("│ ").append(label).append(width - size + 1, ' ').append(value).append(" │\n");
    return;
  }
  size_t filled = 0;
  out += "│ ";
  for (const char c : text) {
    if (begins_character(c) && filled++ == width) {
      out += " │\n│ ";
      filled = 1;
    }
    out += c;
  }
  out.append(width - filled, ' ').append(" │\n");
}

std::string rule(size_t length) {
  std::string text;
  while (length-- > 0) text += "─";
  return text;
}

}  // namespace

Value image_value(const Change& image, const Field& field) {
  Value value = image.value(field.value);
  if (!field.is_list || value.is_null()) return value;
  List items;
  for (const auto& entry : value.to_map()) items.push_back(entry.value);
  return items;
}

Value with_pairs(const cql::Type& type, const Value& value) {
  if (type.is_scalar() || type.kind == Kind::tuple || value.is_null()) return value;
  List items;
  if (value.is_list()) {
    for (const Value& item : value.to_list()) items.push_back(with_pairs(type.parts.back(), item));
  } else if (type.kind == Kind::map) {
    for (const auto& [key, item] : value.to_map())
      items.push_back(Map{{"key", Value::text(key)}, {"value", with_pairs(type.parts[1], item)}});
  } else {
    Map fields = value.to_map();
    for (size_t i = 0; i < type.fields.size(); ++i) {
      if (const Value* field = fields.find(type.fields[i]))
        fields.set(type.fields[i], with_pairs(type.parts[i], *field));
    }
    return fields;
  }
  return items;
}

std::string log_type_name(const cql::Type& type) {
  return type.is_scalar() ? to_upper(type.str()) : "FROZEN<" + to_upper(type.str()) + ">";
}

void write_json(std::string& out, const Change& change) {
  Object object(out);
  add_heading(object, change.table(), name_of(change.operation()), change.microseconds());
  object.add_text("stream", to_hex(change.stream()));
  object.add("batch", change.value(change.layout().time));
  object.add("sequence", change.sequence());
  object.add("endOfBatch", change.ends_batch());
  if (const auto ttl = change.ttl()) object.add("ttl", *ttl);
  {
    Object key(object.member("key"));
    add_key(key, change);
  }
  Object columns(object.member("columns"));
  const bool is_image = change.is_image();
  for (const Field& field : change.layout().others()) {
    if (!speaks_of(change, field)) continue;
    if (is_image || !field.has_elements()) {
      columns.add(field.name, image_value(change, field));
      continue;
    }
    Object elements(columns.member(field.name));
    elements.add("cleared", change.is_deleted(field));
    elements.add("added", added_to(change, field));
    elements.add("removed", removed_from(change, field));
  }
}

void write_json(std::string& out, const BaseTable& table, const Map& row, int64_t time) {
  Object object(out);
  add_heading(object, table, "SNAPSHOT", time);
  const size_t key_size = table.partition_key.size() + table.clustering_key.size();
  const auto add = [&](std::string_view name, std::span<const Map::Entry> entries) {
    Object part(object.member(name));
    for (const auto& entry : entries) part.add(entry.key, entry.value);
  };
  add("key", row.entries().first(key_size));
  add("columns", row.entries().subspan(key_size));
}

void write_debezium(std::string& out, const Change& change, Batch batch) {
  Object envelope(out);
  const Change* before = find_image(batch, OperationType::pre_image, change);
  const Change* after = nullptr;
  if (change.is_range_bound()) {
    // The envelope has no form for these, and as a delete one would be taken for too much.
    envelope.add_text("op", "m");
    write_json(envelope.member("message"), change);
    before = nullptr;
  } else if (change.is_write()) {
    envelope.add_text("op", change.operation() == OperationType::row_insert ? "c" : "u");
    after = find_image(batch, OperationType::post_image, change);
    if (after == nullptr) after = &change;
  } else {
    envelope.add_text("op", "d");
    if (before == nullptr) before = &change;
  }
  write_cells(envelope.member("before"), before);
  write_cells(envelope.member("after"), after);
  add_source(envelope, change.table(), change.microseconds(), false);
}

void write_debezium(std::string& out, const BaseTable& table, const Map& row, int64_t time) {
  Map after = row;
  for (const cql::Column& column : table.others) {
    if (const Value* value = row.find(column.name))
      after.set(column.name, Map{{"value", with_pairs(column.type, *value)}});
  }
  Object envelope(out);
  envelope.add_text("op", "r");
  envelope.add("before", {});
  envelope.add("after", after);
  add_source(envelope, table, time, true);
}

void write_box(std::string& out, const Change& change) {
  static const std::string top = "┌" + rule(18) + " Scylla CDC log row " + rule(18) + "┐\n";
  static const std::string across = rule(56);
  out += top;
  write_line(out, "Stream id:", to_upper(to_hex(change.stream())));
  write_line(out, "Timestamp:", local_time(change.microseconds()));
  write_line(out, "Operation type:", name_of(change.operation()));
  if (const auto ttl = change.ttl()) write_line(out, "TTL:", std::to_string(*ttl));
  out += "├" + across + "┤\n";
  for (const Field& field : change.layout().fields) {
    if (&field != change.layout().fields.data()) write_line(out, "", "");
    const std::string name = printable(field.name, SIZE_MAX);
    write_line(out, name + ":", shown(change.value(field.value)));
    if (change.is_deleted(field)) write_line(out, name + " (deleted):", "true");
    if (const Value removed = removed_from(change, field); !removed.is_null())
      write_line(out, name + " (deleted elements):", shown(removed));
    write_line(out, name + " (schema):",
               fmt::format("{}, {}, {}", name, log_type_name(field.type), name_of(field.kind)));
  }
  out += "└" + across + "┘\n";
}

}  // namespace caravan::cdc
