#pragma once

#include <span>
#include <string>
#include <vector>

#include "clients/cql/codec.h"

namespace caravan::cql {

struct Column {
  friend bool operator==(const Column&, const Column&) = default;

  Bytes name;
  Type type;
};

// The answer to one statement: one page of rows, or none. Its cells last as long as it does.
class Result {
 public:
  Result() = default;
  // From the body of a RESULT frame. Throws Code::corrupt.
  explicit Result(Bytes body);

  // Those of this page: they change when the table does.
  const std::vector<Column>& columns() const { return columns_; }
  // Throws Code::corrupt if there is none of that name.
  size_t index_of(std::string_view column) const;
  size_t size() const { return columns_.empty() ? 0 : cells_.size() / columns_.size(); }
  size_t bytes() const { return body_.size(); }

  std::span<const Cell> cells(size_t row) const {
    return std::span(cells_).subspan(row * columns_.size(), columns_.size());
  }
  Value value(size_t row, size_t column) const {
    return decode(columns_[column].type, cells(row)[column], body_);
  }
  Value value(size_t row, std::string_view column) const { return value(row, index_of(column)); }
  // Values by column name. They keep the whole page in memory until compacted.
  Map row(size_t row) const;

  // Asks for the next page; empty after the last. A page before that may have no rows.
  const std::string& paging_state() const { return paging_state_; }
  // Whether a conditional statement took effect.
  bool applied() const { return size() > 0 && value(0, "[applied]").to_bool(); }
  bool changed_schema() const { return changed_schema_; }

 private:
  Bytes body_;
  std::vector<Column> columns_;
  std::vector<Cell> cells_;
  std::string paging_state_;
  bool changed_schema_ = false;
};

// What the server says of a statement that it has prepared.
struct Signature {
  // From the body of a RESULT frame. Throws Code::corrupt.
  static Signature read(std::string_view body);

  std::string id;
  std::vector<Column> variables;
  std::vector<uint16_t> partition_key;  // Positions in `variables`; none unless all are bound.
  std::vector<Column> columns;          // Of its rows, when it was prepared.
};

}  // namespace caravan::cql
