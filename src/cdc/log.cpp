#include "cdc/log.h"

#include <algorithm>

#include "base/error.h"

namespace caravan::cdc {
namespace {

constexpr size_t most_streams_in_query = 100;  // Scylla's limit for IN.
constexpr int64_t default_ttl = 86'400;
constexpr std::string_view of_table = " WHERE keyspace_name = ? AND table_name = ?";

Map parse_options(std::string_view extension) {
  Map options;
  if (extension.empty()) return options;
  binary::LittleReader in(extension);
  for (auto count = in.get<int32_t>(); count > 0; --count) {
    const std::string_view name = in.sized<int32_t>();
    options.set(name, in.sized<int32_t>());
  }
  return options;
}

}  // namespace

Log::Log(cql::Session& session, std::string keyspace, std::string table,
         std::string metadata_keyspace)
    : session_(session),
      table_(std::make_shared<BaseTable>(BaseTable{{std::move(keyspace), std::move(table)}})),
      metadata_keyspace_(std::move(metadata_keyspace)) {}

std::string Log::identifier() const {
  return cql::quoted(table_->keyspace) + "." + cql::quoted(table_->name + "_scylla_cdc_log");
}

std::string Log::system_table(std::string_view keyspace, std::string_view name) const {
  return fmt::format(
      "{}.{}", metadata_keyspace_.empty() ? std::string(keyspace) : cql::quoted(metadata_keyspace_),
      name);
}

Error Log::needs(std::string_view what, std::string_view name, std::string_view value) const {
  Map wanted = options_;
  wanted.set("enabled", "true");
  wanted.set(name, value);
  std::vector<std::string> parts;
  for (const auto& [key, text] : wanted)
    parts.push_back(fmt::format("'{}': '{}'", key.view(), text.view()));
  return error(Code::bad_config, "{} {}", printable(table_->str()), what)
      .hint(fmt::format("ALTER TABLE {} WITH cdc = {{{}}};", table_->identifier(),
                        join(parts, ", ")));
}

Task<cql::Result> Log::ask(std::string query, List values, std::string paging_state) {
  cql::Statement select(co_await session_.prepare(std::move(query)));
  for (const Value& value : values) select.add(value);
  // system_distributed asks for three replicas even of a single node.
  co_return co_await session_.execute(
      select, {.consistency =
                   session_.nodes().size() > 1 ? cql::Consistency::quorum : cql::Consistency::one,
               .paging_state = std::move(paging_state)});
}

Task<> Log::each_cell(std::string query, List values, std::function<void(const Value&)> visit) {
  std::string paging_state;
  do {
    const cql::Result page = co_await ask(query, values, paging_state);
    for (size_t row = 0; row < page.size(); ++row) visit(page.value(row, 0));
    paging_state = page.paging_state();
  } while (!paging_state.empty());
}

Task<> Log::describe() {
  const List names{table_->keyspace, table_->name};
  const cql::Result found =
      co_await ask(fmt::format("SELECT id FROM system_schema.tables{}", of_table), names);
  if (found.size() == 0) {
    throw error(Code::bad_config, "the table {} does not exist", printable(table_->str()))
        .hint(fmt::format("CREATE TABLE {} (...) WITH cdc = {{'enabled': true}};",
                          table_->identifier()));
  }
  BaseTable table{co_await cql::Table::read(session_, table_->keyspace, table_->name)};
  table.id = found.value(0, 0).to_string();
  table.descending.resize(table.clustering_key.size());
  const cql::Result columns = co_await ask(
      fmt::format(
          "SELECT column_name, kind, position, clustering_order FROM system_schema.columns{}",
          of_table),
      names);
  for (size_t i = 0; i < columns.size(); ++i) {
    const Map column = columns.row(i);
    if (column["kind"].view() == "static")
      table.statics.push_back(column["column_name"].to_string());
    if (equals_ignoring_case(column["clustering_order"].view(), "desc"))
      table.descending.at(column["position"].to_integer()) = true;
  }
  table_ = std::make_shared<BaseTable>(std::move(table));
}

Task<> Log::open() {
  co_await describe();
  const cql::Result settings = co_await ask(
      fmt::format("SELECT extensions FROM {}{}", system_table("system_schema", "tables"), of_table),
      {table_->keyspace, table_->name});
  if (settings.size() > 0) options_ = parse_options(settings.value(0, 0)["cdc"].view());
  if (option("enabled") != "true" && option("enabled") != "1")
    throw needs("does not have CDC enabled", "enabled", "true");
  ttl_ = parse_integer(option("ttl")).value_or(default_ttl);

  try {
    const cql::Result keyspace =
        co_await ask("SELECT * FROM " + system_table("system_schema", "scylla_keyspaces") +
                         " WHERE keyspace_name = ?",
                     {table_->keyspace});
    has_tablets_ = keyspace.size() > 0 && !keyspace.row(0)["initial_tablets"].is_null();
  } catch (const Error& failure) {
    if (failure.code() != Code::bad_message) throw;  // Versions before tablets lack that table.
  }
  query_ = fmt::format(
      R"(SELECT * FROM {} WHERE "cdc$stream_id" IN ? AND "cdc$time" >= ? AND "cdc$time" < ?{})",
      identifier(), metadata_keyspace_.empty() ? " BYPASS CACHE" : "");
}

Task<std::vector<int64_t>> Log::generations() {
  std::vector<int64_t> times;
  const auto keep = [&](const Value& time) { times.push_back(time.to_integer() * 1000); };
  if (has_tablets_) {
    co_await each_cell(fmt::format("SELECT timestamp FROM {}{}",
                                   system_table("system", "cdc_timestamps"), of_table),
                       {table_->keyspace, table_->name}, keep);
  } else {
    co_await each_cell("SELECT time FROM " +
                           system_table("system_distributed", "cdc_generation_timestamps") +
                           " WHERE key = 'timestamps'",
                       {}, keep);
  }
  if (times.empty()) throw Error(Code::unavailable, "the cluster lists no CDC generation yet");
  std::ranges::sort(times);
  co_return times;
}

Task<std::vector<Log::Group>> Log::streams(int64_t generation) {
  std::vector<Group> groups;
  const Value time = Value::time(generation / 1000);
  if (has_tablets_) {
    co_await each_cell(
        fmt::format("SELECT stream_id FROM {}{} AND timestamp = ? AND stream_state = 0",
                    system_table("system", "cdc_streams"), of_table),
        {table_->keyspace, table_->name, time},
        [&](const Value& stream) { groups.push_back({stream.to_string()}); });
  } else {
    co_await each_cell("SELECT streams FROM " +
                           system_table("system_distributed", "cdc_streams_descriptions_v2") +
                           " WHERE time = ?",
                       List(std::vector{time}), [&](const Value& streams) {
                         size_t count = 0;
                         for (const Value& stream : streams.to_list()) {
                           if (count++ % most_streams_in_query == 0) groups.emplace_back();
                           groups.back().push_back(stream.to_string());
                         }
                       });
  }
  if (groups.empty()) throw Error(Code::unavailable, "a CDC generation lists no streams yet");
  std::ranges::sort(groups);
  co_return groups;
}

Task<cql::Result> Log::read(const Group& group, int64_t from, int64_t to, cql::Options options) {
  std::string ids;
  binary::BigWriter(ids).put<int32_t>(group.size());
  for (const std::string& stream : group) append_cell(ids, stream);
  cql::Statement select(co_await session_.prepare(query_));
  select.add_raw(ids).add_raw(first_timeuuid(from)).add_raw(first_timeuuid(to));
  // The log has a partitioner of its own: a stream's id begins with its token.
  options.token = binary::BigReader(group.front()).get<int64_t>();
  co_return co_await session_.execute(select, std::move(options));
}

}  // namespace caravan::cdc
