#include "clients/cql/statement.h"

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "base/text.h"
#include "clients/cql/token.h"

namespace caravan::cql {
namespace {

enum Flag : uint8_t {
  with_values = 0x01,
  with_page_size = 0x04,
  with_paging_state = 0x08,
  with_serial_consistency = 0x10,
  with_timestamp = 0x20,
};

void write_ending(binary::BigWriter& out, const Options& options) {
  out.put<uint16_t>(options.serial_consistency);
  out.put<int64_t>(*options.timestamp);
}

}  // namespace

Statement::Statement(std::string query) {
  Traits traits = Traits::of(query);
  prepared_ = std::make_shared<Prepared>(Prepared{{}, std::move(query), std::move(traits)});
}

Statement::Statement(PreparedPtr prepared, std::initializer_list<Value> values)
    : prepared_(std::move(prepared)) {
  values_.reserve(32 * prepared_->variables.size());
  for (const Value& value : values) add(value);
}

Statement& Statement::add(const Value& value) {
  const std::vector<Column>& variables = prepared_->variables;
  if (count_ >= variables.size())
    throw error(Code::bad_message, "the statement takes only {} values", variables.size());
  try {
    write_cell(values_, variables[count_].type, value);
  } catch (const Error& misfit) {
    throw misfit.during("column " + printable(variables[count_].name));
  }
  ++count_;
  return *this;
}

Statement& Statement::add_raw(Cell cell) {
  binary::BigWriter out(values_);
  cell ? out.sized<int32_t>(*cell) : out.put<int32_t>(-1);
  ++count_;
  return *this;
}

Statement& Statement::add_unset() {
  binary::BigWriter(values_).put<int32_t>(-2);
  ++count_;
  return *this;
}

std::optional<int64_t> Statement::token() const {
  const std::vector<uint16_t>& positions = prepared_->partition_key;
  if (positions.empty() || std::ranges::max(positions) >= count_) return {};
  const auto cell_at = [&](size_t position) {
    binary::BigReader in(values_);
    for (size_t i = 0; i < position; ++i) read_cell(in);
    return read_cell(in).value_or("");
  };
  if (positions.size() == 1) return token_of(cell_at(positions[0]));
  std::vector<std::string_view> key;
  for (const size_t position : positions) key.push_back(cell_at(position));
  return token_of(key);
}

void Statement::write_name(binary::BigWriter& out) const {
  prepared_->id.empty() ? out.sized<int32_t>(prepared_->query) : out.sized<uint16_t>(prepared_->id);
}

void Statement::write_values(binary::BigWriter& out) const {
  out.put<uint16_t>(count_);
  out.bytes(values_);
}

int64_t next_timestamp() {
  static std::atomic<int64_t> last = 0;
  const int64_t now = epoch_microseconds();
  int64_t previous = last.load();
  while (!last.compare_exchange_weak(previous, std::max(now, previous + 1))) {
  }
  return std::max(now, previous + 1);
}

std::string request_body(const Statement& statement, const Options& options) {
  std::string body;
  body.reserve(statement.bytes() + 80);
  binary::BigWriter out(body);
  statement.write_name(out);
  out.put<uint16_t>(options.consistency);
  out.put<uint8_t>(with_values | with_page_size | with_serial_consistency | with_timestamp |
                   (options.paging_state.empty() ? 0 : with_paging_state));
  statement.write_values(out);
  out.put<int32_t>(options.page_size);
  if (!options.paging_state.empty()) out.sized<int32_t>(options.paging_state);
  write_ending(out, options);
  return body;
}

std::string request_body(const Batch& batch, const Options& options) {
  if (batch.statements.size() > Batch::max_statements)
    throw error(Code::bad_message, "a batch may hold at most {} statements", Batch::max_statements);
  std::string body;
  binary::BigWriter out(body);
  out.put<uint8_t>(batch.kind);
  out.put<uint16_t>(batch.statements.size());
  for (const Statement& statement : batch.statements) {
    out.put<uint8_t>(!statement.prepared()->id.empty());
    statement.write_name(out);
    statement.write_values(out);
  }
  out.put<uint16_t>(options.consistency);
  out.put<uint8_t>(with_serial_consistency | with_timestamp);
  write_ending(out, options);
  return body;
}

}  // namespace caravan::cql
