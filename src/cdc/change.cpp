#include "cdc/change.h"

#include <openssl/sha.h>

#include <algorithm>

#include "base/error.h"

namespace caravan::cdc {
namespace {

// 1970, in a timeuuid's tenths of microseconds since 1582.
constexpr int64_t epoch_ticks = 0x01B21DD213814000;
constexpr size_t longest_id = 512;

const cql::Column& key_column(const BaseTable& table, size_t position) {
  const size_t partition = table.partition_key.size();
  return position < partition ? table.partition_key[position]
                              : table.clustering_key.at(position - partition);
}

}  // namespace

std::vector<cql::Column> BaseTable::primary_key() const {
  std::vector<cql::Column> key = partition_key;
  key.insert(key.end(), clustering_key.begin(), clustering_key.end());
  return key;
}

Layout::Layout(std::shared_ptr<const BaseTable> base, const cql::Result& page)
    : table(std::move(base)),
      columns(page.columns()),
      stream(page.index_of("cdc$stream_id")),
      time(page.index_of("cdc$time")),
      sequence(page.index_of("cdc$batch_seq_no")),
      operation(page.index_of("cdc$operation")),
      ttl(page.index_of("cdc$ttl")),
      end_of_batch(page.index_of("cdc$end_of_batch")) {
  const auto find = [&](const std::string& name) -> std::optional<size_t> {
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].name == name) return i;
    }
    return std::nullopt;
  };
  for (const cql::Column& column : table->primary_key()) {
    const bool is_partition = key_size++ < table->partition_key.size();
    fields.push_back({.name = column.name,
                      .kind = is_partition ? ColumnKind::partition_key : ColumnKind::clustering_key,
                      .type = column.type,
                      .value = page.index_of(column.name)});
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string name = columns[i].name.str();
    if (name.starts_with("cdc$") || std::ranges::count(key(), i, &Field::value) > 0) continue;
    const bool is_static = std::ranges::count(table->statics, name) > 0;
    const bool is_list = std::ranges::any_of(table->others, [&](const cql::Column& column) {
      return column.name == name && column.type.kind == cql::Type::Kind::list;
    });
    const auto removed = find("cdc$deleted_elements_" + name);
    fields.push_back({Bytes(name), is_static ? ColumnKind::static_column : ColumnKind::regular,
                      columns[i].type, is_list && removed, i, find("cdc$deleted_" + name),
                      removed});
  }
}

int64_t Change::microseconds() const {
  binary::BigReader in(timeuuid());
  const int64_t low = in.get<uint32_t>();
  const int64_t middle = in.get<uint16_t>();
  const int64_t high = in.get<uint16_t>() & 0x0FFF;
  return ((high << 48 | middle << 32 | low) - epoch_ticks) / 10;
}

std::string first_timeuuid(int64_t microseconds) {
  const int64_t ticks = microseconds * 10 + epoch_ticks;
  std::string uuid;
  binary::BigWriter out(uuid);
  out.put<uint32_t>(ticks);
  out.put<uint16_t>(ticks >> 32);
  out.put<uint16_t>(ticks >> 48 | 0x1000);
  return uuid.append(8, '\x80');
}

OperationType Change::operation() const {
  const int code = binary::BigReader(cell(layout().operation).value_or("")).get<int8_t>();
  if ((code < 0 || code > 9) && code != -3 && code != -4)
    throw error(Code::corrupt, "the log of {} has the unknown operation {}", table().str(), code);
  return static_cast<OperationType>(code);
}

std::optional<int64_t> Change::ttl() const {
  if (!cell(layout().ttl)) return std::nullopt;
  return value(layout().ttl).to_integer();
}

bool Change::is_write() const {
  return operation() == OperationType::row_insert || operation() == OperationType::row_update;
}

bool Change::is_image() const {
  return operation() == OperationType::pre_image || operation() == OperationType::post_image;
}

bool Change::is_range_bound() const {
  return operation() >= OperationType::row_range_delete_inclusive_left_bound &&
         operation() <= OperationType::row_range_delete_exclusive_right_bound;
}

size_t Change::key_length() const {
  size_t length = 0;
  while (length < layout().key_size && cell(layout().fields[length].value)) ++length;
  return length;
}

std::string Change::key() const {
  std::string key;
  for (const Field& field : layout().key().first(key_length()))
    append_cell(key, cell(field.value).value_or(""));
  return key;
}

Batch take_batch(Batch& changes) {
  size_t size = 1;
  while (size < changes.size() && changes[size].timeuuid() == changes[0].timeuuid() &&
         changes[size].stream() == changes[0].stream())
    ++size;
  return std::exchange(changes, changes.subspan(size)).first(size);
}

const Change* find_image(Batch batch, OperationType operation, const Change& change) {
  const bool is_first = operation == OperationType::pre_image;
  const auto edge = std::ranges::partition_point(
      batch, [&](const Change& row) { return (row.operation() == operation) == is_first; });
  const auto has_same_key = [&](const Change& image) {
    return std::ranges::equal(image.layout().key(), change.layout().key(),
                              [&](const Field& one, const Field& other) {
                                return image.cell(one.value) == change.cell(other.value);
                              });
  };
  const Batch images = is_first ? Batch(batch.begin(), edge) : Batch(edge, batch.end());
  const auto found = std::ranges::find_if(images, has_same_key);
  return found == images.end() ? nullptr : &*found;
}

std::vector<std::string_view> cells_of(std::string_view key) {
  std::vector<std::string_view> cells;
  for (binary::BigReader in(key); !in.done();) cells.push_back(in.sized<int32_t>());
  return cells;
}

void append_cell(std::string& key, std::string_view cell) {
  binary::BigWriter(key).sized<int32_t>(cell);
}

std::string key_of(const BaseTable& table, const cql::Result& rows, size_t row) {
  std::string key;
  for (const cql::Cell& cell :
       rows.cells(row).first(table.partition_key.size() + table.clustering_key.size())) {
    if (cell) append_cell(key, *cell);
  }
  return key;
}

std::string id_of(const BaseTable& table, std::string_view key) {
  std::string id;
  size_t position = 0;
  for (const std::string_view cell : cells_of(key)) {
    const Value value = cql::decode(key_column(table, position).type, Bytes(cell));
    if (position++ > 0) id += ':';
    id += percent_encode(value.is_text() ? value.to_bytes() : value.to_json());
  }
  if (!id.empty() && id.size() <= longest_id) return id;
  unsigned char hash[SHA256_DIGEST_LENGTH];
  SHA256(reinterpret_cast<const unsigned char*>(id.data()), id.size(), hash);
  return "#" + to_hex({reinterpret_cast<const char*>(hash), sizeof hash});
}

std::string key_condition(const BaseTable& table, size_t length) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < length; ++i)
    parts.push_back(cql::quoted(key_column(table, i).name) + " = ?");
  return join(parts, " AND ");
}

std::string_view name_of(OperationType operation) {
  constexpr std::string_view names[] = {"PARTITION_EXPIRED",
                                        "ROW_EXPIRED",
                                        "",
                                        "",
                                        "PRE_IMAGE",
                                        "ROW_UPDATE",
                                        "ROW_INSERT",
                                        "ROW_DELETE",
                                        "PARTITION_DELETE",
                                        "ROW_RANGE_DELETE_INCLUSIVE_LEFT_BOUND",
                                        "ROW_RANGE_DELETE_EXCLUSIVE_LEFT_BOUND",
                                        "ROW_RANGE_DELETE_INCLUSIVE_RIGHT_BOUND",
                                        "ROW_RANGE_DELETE_EXCLUSIVE_RIGHT_BOUND",
                                        "POST_IMAGE"};
  return names[static_cast<int>(operation) + 4];
}

std::string_view name_of(ColumnKind kind) {
  constexpr std::string_view names[] = {"PARTITION_KEY", "CLUSTERING_KEY", "REGULAR", "STATIC"};
  return names[static_cast<int>(kind)];
}

}  // namespace caravan::cdc
