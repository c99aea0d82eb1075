#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "caravan/cdc.h"
#include "clients/cql/table.h"

namespace caravan::cdc {

// The table whose changes are logged.
struct BaseTable : cql::Table {
  std::string str() const { return keyspace + "." + name; }
  std::vector<cql::Column> primary_key() const;

  std::string id;  // Differs between clusters, and after the table is made anew.
  std::vector<std::string> statics;
  std::vector<bool> descending;  // For each clustering column.
};

// Where one column of the base table stands in a page of the log.
struct Field {
  // A collection or user type that is not frozen: the log holds what was added and removed.
  bool has_elements() const { return removed.has_value(); }

  Bytes name;
  ColumnKind kind = ColumnKind::regular;
  cql::Type type;  // In the log, where a list is a map from timeuuids.
  bool is_list = false;
  size_t value = 0;
  std::optional<size_t> deleted;
  std::optional<size_t> removed;
};

// The columns of a page of the log. They may change from one page to the next.
struct Layout {
  Layout(std::shared_ptr<const BaseTable> base, const cql::Result& page);

  std::span<const Field> key() const { return std::span(fields).first(key_size); }
  std::span<const Field> others() const { return std::span(fields).subspan(key_size); }

  std::shared_ptr<const BaseTable> table;
  std::vector<cql::Column> columns;
  size_t stream, time, sequence, operation, ttl, end_of_batch;
  std::vector<Field> fields;  // The primary key comes first, in its order.
  size_t key_size = 0;
};

struct Page {
  cql::Result rows;
  std::shared_ptr<const Layout> layout;
};

// One row of the log.
class Change {
 public:
  Change(std::shared_ptr<const Page> page, size_t row) : page_(std::move(page)), row_(row) {}

  const Layout& layout() const { return *page_->layout; }
  const BaseTable& table() const { return *layout().table; }
  cql::Cell cell(size_t column) const { return page_->rows.cells(row_)[column]; }
  Value value(size_t column) const { return page_->rows.value(row_, column); }

  std::string_view stream() const { return cell(layout().stream).value_or(""); }
  std::string_view timeuuid() const { return cell(layout().time).value_or(""); }
  // The write's timestamp.
  int64_t microseconds() const;
  // Throws Code::corrupt for a code that is not known.
  OperationType operation() const;
  int64_t sequence() const { return value(layout().sequence).to_integer(); }
  std::optional<int64_t> ttl() const;
  bool ends_batch() const { return is_true(layout().end_of_batch); }
  bool is_deleted(const Field& field) const { return field.deleted && is_true(*field.deleted); }
  bool touches(const Field& field) const {
    return cell(field.value) || is_deleted(field) || (field.removed && cell(*field.removed));
  }

  bool is_write() const;
  bool is_image() const;
  bool is_range_bound() const;
  // How many columns of the primary key it has: fewer than all for a static row, a partition or
  // a bound.
  size_t key_length() const;
  // Those cells, each after its length.
  std::string key() const;

 private:
  bool is_true(size_t column) const {
    const std::string_view flag = cell(column).value_or("");
    return !flag.empty() && flag[0] != 0;
  }

  std::shared_ptr<const Page> page_;
  size_t row_;
};

// The rows that one write logged: its pre-images, then its deltas, then its post-images.
using Batch = std::span<const Change>;

// Removes the first batch from `changes`, which must not be empty, and gives it.
Batch take_batch(Batch& changes);
// The row of `batch` with that operation and the key of `change`; null if there is none.
const Change* find_image(Batch batch, OperationType operation, const Change& change);

// The least timeuuid of that microsecond.
std::string first_timeuuid(int64_t microseconds);

// The cells of a key, as Change::key() packs them.
std::vector<std::string_view> cells_of(std::string_view key);
void append_cell(std::string& key, std::string_view cell);
// The key of a row of the base table, whose key columns come first.
std::string key_of(const BaseTable& table, const cql::Result& rows, size_t row);
// A key's values, percent-encoded and joined by ':'; their SHA-256 if that is over 512 bytes.
std::string id_of(const BaseTable& table, std::string_view key);
// `"a" = ? AND "b" = ?`, for the first `length` columns of the primary key.
std::string key_condition(const BaseTable& table, size_t length);

}  // namespace caravan::cdc
