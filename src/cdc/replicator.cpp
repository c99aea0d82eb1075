#include "cdc/replicator.h"

#include <algorithm>

#include "base/error.h"
#include "cdc/formats.h"

namespace caravan::cdc {
namespace {

using Kind = cql::Type::Kind;
using Operation = OperationType;

std::string list_assignment(std::string_view column) {
  return cql::quoted(column) + "[SCYLLA_TIMEUUID_LIST_INDEX(?)] = ?";
}

// The cells of a set, or a map's keys and values in turn.
std::vector<cql::Cell> elements_of(cql::Cell collection) {
  std::vector<cql::Cell> cells;
  if (!collection) return cells;
  binary::BigReader in(*collection);
  for (in.get<int32_t>(); !in.done();) cells.push_back(cql::read_cell(in));
  return cells;
}

std::string int_cell(int64_t number) {
  std::string cell;
  binary::BigWriter(cell).put<int32_t>(number);
  return cell;
}

// A cell that has expired is still written, as it hides older ones.
int64_t remaining_ttl(const Change& change) {
  const int64_t ttl = change.ttl().value_or(0);
  const int64_t age =
      std::max<int64_t>(0, epoch_microseconds() - change.microseconds()) / 1'000'000;
  return ttl == 0 ? 0 : std::max<int64_t>(1, ttl - age);
}

}  // namespace

void Replicator::Write::bind_key(const Change& change, size_t length) {
  for (const Field& field : change.layout().key().first(length)) bind(change.cell(field.value));
}

Replicator::Replicator(Log& log, cql::Session& target, std::string keyspace, Mode mode,
                       cql::Consistency consistency)
    : log_(log),
      target_(target),
      name_{std::move(keyspace), log.table()->name},
      table_(name_.identifier()),
      mode_(mode),
      consistency_(consistency) {}

Task<std::string> Replicator::check() {
  const auto is_on = [&](std::string_view option) {
    const std::string value = log_.option(option);
    return value == "true" || value == "1" || value == "full";
  };
  if (mode_ == Mode::preimage && !is_on("preimage"))
    throw log_.needs("logs no pre-images", "preimage", "true");
  if (mode_ == Mode::postimage && !is_on("postimage"))
    throw log_.needs("logs no post-images", "postimage", "true");
  if (mode_ != Mode::postimage && log_.option("delta") == "keys")
    throw log_.needs("logs only the keys of its changes", "delta", "full");

  Log other(target_, name_.keyspace, name_.name, {});
  try {
    co_await other.describe();
  } catch (const Error& failure) {
    throw failure.during("in the destination").hint("create it as it is in the source");
  }
  const std::shared_ptr<const BaseTable> ours = log_.table();
  const BaseTable& theirs = *other.table();
  const auto differs = [&](std::string_view part) {
    return error(Code::bad_config, "{} in the destination differs from the source in {}",
                 printable(theirs.str()), part);
  };
  if (theirs.partition_key != ours->partition_key || theirs.clustering_key != ours->clustering_key)
    throw differs("its primary key");
  const auto logged = co_await log_.session().prepare_anew("SELECT * FROM " + log_.identifier());
  for (const cql::Column& column : ours->others) {
    if (std::ranges::count(theirs.others, column) == 0)
      throw differs("the column " + printable(column.name));
    const Bytes removed("cdc$deleted_elements_" + column.name.str());
    if (column.type.kind != Kind::list ||
        std::ranges::count(logged->columns, removed, &cql::Column::name) == 0)
      continue;
    const bool is_static = std::ranges::count(ours->statics, column.name.view()) > 0;
    const size_t key_size = is_static ? ours->partition_key.size() : ours->primary_key().size();
    try {
      co_await target_.prepare(fmt::format("UPDATE {} SET {} WHERE {}", table_,
                                           list_assignment(column.name),
                                           key_condition(*ours, key_size)));
    } catch (const Error& failure) {
      if (failure.code() != Code::bad_message) throw;
      throw error(Code::bad_config, "the list {} can be replicated only to ScyllaDB",
                  printable(column.name))
          .caused_by(failure);
    }
  }
  co_return theirs.id;
}

Replicator::Write Replicator::update(const Change& row, int64_t ttl, std::string_view assignments,
                                     std::initializer_list<cql::Cell> cells) const {
  Write write{fmt::format("UPDATE {} USING TTL ? SET {} WHERE {}", table_, assignments,
                          key_condition(row.table(), row.key_length()))};
  write.bind(int_cell(ttl));
  for (const cql::Cell& cell : cells) write.bind(cell);
  if (cells.size() > 0) write.bind_key(row, row.key_length());
  return write;
}

void Replicator::write_elements(Writes& writes, const Change& row, const Field& field,
                                int64_t ttl) const {
  const cql::Cell added = row.cell(field.value);
  const cql::Cell removed = row.cell(field.removed.value());
  if (!added && !removed) return;
  const std::string name = cql::quoted(field.name);
  const auto assign = [&](const std::string& text, std::initializer_list<cql::Cell> cells) {
    writes.push_back(update(row, ttl, text, cells));
  };
  if (field.is_list) {
    const std::vector<cql::Cell> cells = elements_of(added);
    for (size_t i = 0; i + 1 < cells.size(); i += 2)
      assign(list_assignment(field.name), {cells[i], cells[i + 1]});
    for (const cql::Cell& place : elements_of(removed))
      assign(list_assignment(field.name), {place, cql::Cell()});
  } else if (field.type.kind == Kind::user) {
    const auto part = [&](size_t index) {
      return fmt::format("{}.{} = ?", name, cql::quoted(field.type.fields.at(index)));
    };
    binary::BigReader in(added.value_or(""));
    for (size_t index = 0; !in.done(); ++index) {
      if (const cql::Cell cell = cql::read_cell(in)) assign(part(index), {cell});
    }
    for (const cql::Cell& index : elements_of(removed))
      assign(part(binary::BigReader(index.value_or("")).get<uint16_t>()), {cql::Cell()});
  } else {
    if (added) assign(fmt::format("{0} = {0} + ?", name), {added});
    if (removed) assign(fmt::format("{0} = {0} - ?", name), {removed});
  }
}

// `row` is the delta itself, or its post-image. Setting a collection to null deletes what is older
// than the write, as the source did, and leaves the elements that the write adds.
void Replicator::write_row(Writes& writes, const Change& row, const Change& delta) const {
  const int64_t ttl = remaining_ttl(delta);
  const bool is_static_row = row.key_length() < row.layout().key_size;
  const bool inserts = delta.operation() == Operation::row_insert && !is_static_row;
  Write cells;
  std::vector<std::string> names;
  for (const Field& field : row.layout().others()) {
    if ((field.kind == ColumnKind::static_column) != is_static_row) continue;
    names.push_back(cql::quoted(field.name));
    if (field.has_elements()) write_elements(writes, row, field, ttl);
    if (!field.has_elements() && row.cell(field.value)) {
      cells.bind(row.cell(field.value));
    } else if (row.is_deleted(field) || row.is_image()) {
      cells.bind(std::nullopt);
    } else {
      cells.values.emplace_back();
    }
  }
  if (inserts) {
    for (const Field& field : row.layout().key()) names.push_back(cql::quoted(field.name));
    cells.query =
        fmt::format("INSERT INTO {} ({}) VALUES ({}) USING TTL ?", table_, join(names, ", "),
                    join(std::vector<std::string>(names.size(), "?"), ", "));
    cells.bind_key(row, row.key_length());
    cells.bind(int_cell(ttl));
    writes.push_back(std::move(cells));
  } else if (std::ranges::any_of(cells.values, [](const auto& cell) { return cell.has_value(); })) {
    Write write = update(row, ttl, join(names, " = ?, ") + " = ?", {});
    std::ranges::move(cells.values, std::back_inserter(write.values));
    write.bind_key(row, row.key_length());
    writes.push_back(std::move(write));
  }
}

Replicator::Write Replicator::delete_range(const Change& left, const Change& right) const {
  const BaseTable& table = left.table();
  const std::span<const Field> key = left.layout().key();
  const bool inclusive[] = {left.operation() == Operation::row_range_delete_inclusive_left_bound,
                            right.operation() == Operation::row_range_delete_inclusive_right_bound};
  const Change* bounds[] = {&left, &right};
  const auto cell = [&](int side, size_t i) {
    return bounds[side]->cell(bounds[side]->layout().fields[i].value);
  };
  // An exclusive bound keeps its last column, to compare by.
  const auto most_shared = [&](int side) {
    return bounds[side]->key_length() - (inclusive[side] ? 0 : 1);
  };
  const size_t partition = table.partition_key.size();
  size_t shared = partition;
  while (shared < std::min(most_shared(0), most_shared(1)) && cell(0, shared) == cell(1, shared))
    ++shared;

  Write write{fmt::format("DELETE FROM {} WHERE {}", table_, key_condition(table, shared))};
  write.bind_key(left, shared);
  const size_t longest = std::max(left.key_length(), right.key_length());
  if (longest == partition) {
    // Every row, but not the static columns. No value sorts before the empty one.
    write.query += fmt::format(" AND {} >= ?", cql::quoted(key[partition].name));
    write.bind("");
  }
  for (const int side : {0, 1}) {
    const size_t length = bounds[side]->key_length();
    if (length <= shared) continue;
    const bool descends = table.descending[shared - partition];
    std::vector<std::string> names;
    for (size_t i = shared; i < length; ++i) {
      if (table.descending[i - partition] != descends)
        throw Error(Code::bad_message, "cannot replay a range over columns of mixed order");
      names.push_back(cql::quoted(key[i].name));
      write.bind(cell(side, i));
    }
    const auto group = [&](const std::vector<std::string>& parts) {
      return longest > shared + 1 ? "(" + join(parts, ", ") + ")" : parts[0];
    };
    write.query +=
        fmt::format(" AND {} {}{} {}", group(names), (side == 0) != descends ? '>' : '<',
                    inclusive[side] ? "=" : "", group(std::vector<std::string>(names.size(), "?")));
  }
  return write;
}

Replicator::Writes Replicator::translate(Batch batch) const {
  Writes writes;
  // A post-image does not say which of its cells expire.
  const bool uses_images =
      mode_ == Mode::postimage &&
      (log_.option("delta") == "keys" ||
       std::ranges::none_of(batch, [](const Change& change) { return change.ttl().has_value(); }));
  for (size_t i = 0; i < batch.size(); ++i) {
    const Change& change = batch[i];
    if (change.is_write()) {
      const Change* image =
          uses_images ? find_image(batch, Operation::post_image, change) : nullptr;
      write_row(writes, image ? *image : change, change);
    } else if (change.is_range_bound()) {
      if (++i == batch.size() || !batch[i].is_range_bound())
        throw Error(Code::corrupt, "a range deletion in the log has only one bound");
      writes.push_back(delete_range(change, batch[i]));
    } else if (!change.is_image()) {
      writes.push_back({fmt::format("DELETE FROM {} WHERE {}", table_,
                                    key_condition(change.table(), change.key_length()))});
      writes.back().bind_key(change, change.key_length());
    }
  }
  return writes;
}

Task<cql::Result> Replicator::execute(const Write& write, cql::Options options) {
  cql::Statement statement(co_await target_.prepare(write.query));
  for (const auto& value : write.values) value ? statement.add_raw(*value) : statement.add_unset();
  co_return co_await target_.execute(statement, std::move(options));
}

Task<> Replicator::apply(Write write, int64_t time, Ack ack) {
  size_t bytes = 0;
  for (const auto& value : write.values) bytes += value && *value ? (*value)->size() : 0;
  const Window::Place place = window_.take(bytes);
  try {
    co_await cql::through_outages("cdc", [&] {
      return execute(write, {.consistency = consistency_, .timestamp = time, .idempotent = true});
    });
    ack.done();
  } catch (const Error& failure) {
    const Error placed = failure.during("the destination refused a change of " + table_);
    ack.settle(Outcome::reject, &placed);
  }
}

Task<> Replicator::compare(const Change& image) {
  Write read{fmt::format("SELECT * FROM {} WHERE {} LIMIT 1", table_,
                         key_condition(image.table(), image.key_length()))};
  read.bind_key(image, image.key_length());
  const cql::Result found = co_await cql::through_outages(
      "cdc", [&] { return execute(read, {.consistency = cql::Consistency::all}); });
  const Map row = found.size() > 0 ? found.row(0) : Map();
  for (const Field& field : image.layout().others()) {
    if (!image.touches(field) || image_value(image, field).to_json() == row[field.name].to_json())
      continue;
    ++inconsistencies_;
    log::warn("cdc", "Inconsistency detected. {} of {} in {} was not as in the source",
              printable(field.name), id_of(image.table(), image.key()), table_);
    break;
  }
}

Task<> Replicator::handle(std::vector<Change> changes, Ack ack) {
  for (Batch rest = changes; !rest.empty();) {
    const Batch batch = take_batch(rest);
    for (const Change& change : batch) {
      if (mode_ == Mode::preimage && change.operation() == Operation::pre_image)
        co_await compare(change);
    }
    for (Write& write : translate(batch)) {
      co_await window_.room();
      Task<> applying = apply(std::move(write), batch[0].microseconds(), ack.share());
      // The next comparison must see this write.
      if (mode_ == Mode::preimage) co_await applying;
      if (applying.pending()) running_.add(std::move(applying));
    }
  }
  ack.done();
}

}  // namespace caravan::cdc
