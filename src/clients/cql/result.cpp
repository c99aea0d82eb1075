#include "clients/cql/result.h"

#include "base/error.h"
#include "base/text.h"

namespace caravan::cql {
namespace {

enum ResultKind : uint8_t { rows = 2, prepared = 4, schema_change = 5 };
enum Flag : uint8_t { one_table = 1, more_pages = 2, no_metadata = 4 };

std::vector<Column> read_columns(binary::BigReader& in, uint32_t flags, uint32_t count) {
  std::vector<Column> columns;
  if ((flags & no_metadata) != 0) return columns;
  const auto skip_table = [&] {
    in.sized<uint16_t>();
    in.sized<uint16_t>();
  };
  if ((flags & one_table) != 0) skip_table();
  for (uint32_t i = 0; i < count; ++i) {
    if ((flags & one_table) == 0) skip_table();
    columns.push_back({Bytes(in.sized<uint16_t>()), Type::read(in)});
  }
  return columns;
}

}  // namespace

Result::Result(Bytes body) {
  binary::BigReader in(body);
  const auto kind = in.get<int32_t>();
  changed_schema_ = kind == schema_change;
  if (kind != rows) return;

  const auto flags = in.get<uint32_t>();
  const auto width = in.get<uint32_t>();
  if ((flags & more_pages) != 0) paging_state_ = read_cell(in).value_or("");
  columns_ = read_columns(in, flags, width);
  const size_t count = size_t{in.get<uint32_t>()} * width;
  if (count > in.rest().size() / 4 || columns_.size() != width) binary::throw_truncated();
  cells_.reserve(count);
  for (size_t i = 0; i < count; ++i) cells_.push_back(read_cell(in));
  body_ = std::move(body);
}

size_t Result::index_of(std::string_view column) const {
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].name == column) return i;
  }
  throw error(Code::corrupt, "the server's answer has no column '{}'", printable(column));
}

Map Result::row(size_t row) const {
  Map values;
  values.reserve(columns_.size());
  for (size_t i = 0; i < columns_.size(); ++i) values.set(columns_[i].name, value(row, i));
  return values;
}

Signature Signature::read(std::string_view body) {
  binary::BigReader in(body);
  if (in.get<int32_t>() != prepared) throw Error(Code::corrupt, "the server prepared nothing");
  Signature signature{std::string(in.sized<uint16_t>())};
  auto flags = in.get<uint32_t>();
  auto count = in.get<uint32_t>();
  for (auto parts = in.get<uint32_t>(); parts > 0; --parts)
    signature.partition_key.push_back(in.get<uint16_t>());
  signature.variables = read_columns(in, flags, count);
  flags = in.get<uint32_t>();
  count = in.get<uint32_t>();
  signature.columns = read_columns(in, flags, count);
  return signature;
}

}  // namespace caravan::cql
