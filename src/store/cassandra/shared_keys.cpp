#include "clients/cql/table.h"
#include "store/cassandra/opening.h"

namespace caravan::store {
namespace {

// The step puts its repository's name and a NUL before each key. Camel's rows lack that.
std::string_view message_id(std::string_view key) { return key.substr(key.find('\0') + 1); }

class SharedKeys final : public OpensOnce {
 public:
  using OpensOnce::OpensOnce;

  Task<std::optional<std::string>> get(std::string key) override {
    const cql::Result found = co_await patiently([&]() -> Task<cql::Result> {
      const cql::Statement select(co_await session_.prepare(select_),
                                  {place_.name, message_id(key)});
      co_return co_await session_.execute(select, {.consistency = place_.reads});
    });
    co_return found.size() > 0 ? std::optional<std::string>("") : std::nullopt;
  }

  Task<> write(std::vector<Change> changes) override {
    const cql::Options options{.consistency = place_.writes, .timestamp = cql::next_timestamp()};
    co_await patiently([&]() -> Task<cql::Result> {
      cql::Batch batch;
      for (const Change& change : changes) {
        batch.statements.push_back(
            cql::Statement(co_await session_.prepare(change.value ? insert_ : delete_),
                           {place_.name, message_id(change.key)}));
      }
      co_return co_await session_.execute(batch, options);
    });
  }

  Task<std::vector<Entry>> scan(std::string /*prefix*/, std::string /*after*/,
                                size_t /*limit*/) override {
    throw Error(Code::bad_config, "CassandraIdempotentRepository can hold only idempotent keys");
  }

 private:
  Task<> set_up() override {
    co_await cql::Table::ensure(session_, session_.settings().keyspace, place_.table,
                                "(name text, key text, PRIMARY KEY (name, key))");
    co_await session_.prepare(select_);
  }

  const std::string select_ = "SELECT key FROM " + table_ + " WHERE name = ? AND key = ?";
  const std::string delete_ = "DELETE FROM " + table_ + " WHERE name = ? AND key = ?";
  const std::string insert_ =
      fmt::format("INSERT INTO {} (name, key) VALUES (?, ?){}", table_,
                  place_.ttl_seconds > 0 ? fmt::format(" USING TTL {}", place_.ttl_seconds) : "");
};

}  // namespace

std::unique_ptr<CassandraKeyValue> shared_keys(cql::Session& session, CassandraPlace place) {
  return std::make_unique<SharedKeys>(session, std::move(place));
}

}  // namespace caravan::store
