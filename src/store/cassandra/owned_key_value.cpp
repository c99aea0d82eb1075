// The state is one partition, so a batch on it is atomic. The row with the empty key holds the
// format's version and the owner's mark, and every batch has the condition that it is unchanged.

#include <map>

#include "base/error.h"
#include "base/random.h"
#include "clients/cql/sweep.h"
#include "clients/cql/table.h"
#include "flow/batcher.h"
#include "store/cassandra/opening.h"

namespace caravan::store {
namespace {

constexpr char format_version = 1;

class OwnedKeyValue final : public OpensOnce {
 public:
  using OpensOnce::OpensOnce;

  Task<std::optional<std::string>> get(std::string key) override {
    co_return co_await patiently([&] { return read(key); });
  }

  Task<> write(std::vector<Change> changes) override {
    size_t bytes = 0;
    for (const Change& change : changes)
      bytes += 100 + change.key.size() + (change.value ? change.value->size() : 0);
    Write write{std::move(changes)};
    Task<> done = write.done.task();
    if (batcher_) batcher_->add(std::move(write), bytes);
    return done;
  }

  Task<std::vector<Entry>> scan(std::string prefix, std::string after, size_t limit) override {
    // A scan that goes on where the last ended need not pass the same tombstones again.
    std::unique_ptr<Scan> scan = std::move(paused_);
    if (!scan || scan->prefix != prefix || scan->after != after) scan = begin_scan(prefix, after);
    std::vector<Entry> entries;
    while (entries.empty() && !scan->sweep.at_end()) {
      const cql::Result page = co_await patiently([&] { return scan->sweep.next(limit); });
      for (size_t i = 0; i < page.size(); ++i) {
        const auto cells = page.cells(i);
        if (*cells[0] <= scan->after) continue;
        scan->after = *cells[0];
        entries.emplace_back(scan->after, cells[1].value_or(""));
      }
    }
    if (!entries.empty()) paused_ = std::move(scan);
    co_return entries;
  }

  void close() override { batcher_.reset(); }

 private:
  struct Write {
    std::vector<Change> changes;
    Promise<> done;
  };
  struct Scan {
    std::string prefix;
    std::string after;
    cql::Sweep sweep;
  };

  std::unique_ptr<Scan> begin_scan(const std::string& prefix, const std::string& after) {
    cql::Sweep sweep(session_, "SELECT key, value FROM " + table_,
                     {{"name", cql::Interval::only(place_.name)},
                      {"key", cql::Interval::blobs_starting_with(prefix)}},
                     place_.reads, cql::Options().timeout);
    return std::make_unique<Scan>(Scan{prefix, after, std::move(sweep)});
  }

  Task<cql::Statement> statement(std::string query, std::vector<std::string_view> cells) {
    cql::Statement bound(co_await session_.prepare(std::move(query)));
    for (const std::string_view cell : cells) bound.add_raw(cell);
    co_return bound;
  }

  Task<std::optional<std::string>> read(std::string key) {
    const cql::Result found = co_await session_.execute(
        co_await statement("SELECT value FROM " + table_ + row_, {place_.name, key}),
        {.consistency = place_.reads});
    if (found.size() == 0) co_return std::nullopt;
    co_return std::string(found.cells(0)[0].value_or(""));
  }

  // Repeating either conditional write changes nothing, as only one is under way at a time.
  cql::Options conditional() const { return {.consistency = place_.writes, .idempotent = true}; }

  // Being conditional, the claim also completes any write that the last owner left half done.
  Task<> set_up() override {
    co_await cql::Table::ensure(session_, session_.settings().keyspace, place_.table,
                                "(name text, key blob, value blob, PRIMARY KEY (name, key))" +
                                    cql::Table::short_lived_rows);
    if (const auto last = co_await read(""); last && !last->starts_with(format_version)) {
      throw error(Code::corrupt, "the state '{}' in {} has a format that this version cannot read",
                  printable(place_.name), place_.table);
    }
    co_await session_.execute(
        co_await statement(set_ + row_ + " IF value != ?", {mark_, place_.name, "", mark_}),
        conditional());
  }

  Task<> commit(std::vector<Write>& writes) {
    // The statements of a batch have one timestamp, so only a key's last change may be among them.
    std::map<std::string_view, const Change*> last;
    for (const Write& write : writes) {
      for (const Change& change : write.changes) last[change.key] = &change;
    }
    cql::Batch batch;
    batch.statements.push_back(
        co_await statement(set_ + row_ + " IF value = ?", {mark_, place_.name, "", mark_}));
    const auto put = co_await session_.prepare(
        fmt::format("UPDATE {} USING TTL {} SET value = ?{}", table_, place_.ttl_seconds, row_));
    const auto erase = co_await session_.prepare("DELETE FROM " + table_ + row_);
    for (const auto& [key, change] : last) {
      cql::Statement& bound = batch.statements.emplace_back(change->value ? put : erase);
      if (change->value) bound.add_raw(*change->value);
      bound.add_raw(place_.name).add_raw(key);
    }
    if ((co_await session_.execute(batch, conditional())).applied()) co_return;
    throw error(Code::denied, "another process has taken over the state '{}' in {}",
                printable(place_.name), place_.table);
  }

  Task<> send(std::vector<Write>& writes) {
    try {
      co_await patiently([&] { return commit(writes); });
      for (Write& write : writes) write.done.set();
    } catch (const Error& failure) {
      for (Write& write : writes) write.done.fail(failure);
    }
  }

  const std::string mark_ = format_version + random_bytes(16);
  const std::string row_ = " WHERE name = ? AND key = ?";
  const std::string set_ = "UPDATE " + table_ + " SET value = ?";
  std::unique_ptr<Scan> paused_;
  std::optional<Batcher<Write>> batcher_{
      std::in_place, BatchLimits{.bytes = size_t{1} << 20},
      [this](std::vector<Write>& writes) { return send(writes); }};
};

}  // namespace

std::unique_ptr<CassandraKeyValue> owned_key_value(cql::Session& session, CassandraPlace place) {
  return std::make_unique<OwnedKeyValue>(session, std::move(place));
}

}  // namespace caravan::store
