#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/log.h"
#include "base/text.h"
#include "clients/cql/cluster.h"
#include "flow/backoff.h"

namespace caravan::cql {

// A client of one cluster, on one loop. It connects on first use, and must outlive its tasks.
//
//   const PreparedPtr insert = co_await session.prepare("INSERT INTO t (k, v) VALUES (?, ?)");
//   co_await session.execute(Statement(insert, {"key", 42}), {.consistency = Consistency::quorum});
//
// A request that fails is sent to up to two other nodes, where that is safe. After that it throws:
//   Code::unavailable      it was not applied, or it is idempotent, so it may be tried again;
//   Code::unknown_outcome  it is not idempotent, and may have been applied;
//   Code::bad_message      the server refuses it; Code::denied; or Code::bad_config.
class Session {
 public:
  explicit Session(Settings settings) : cluster_(std::move(settings)) {}

  Task<> connect() { return cluster_.connect(); }
  // Must be called on the loop, if the session is destroyed elsewhere.
  void close() { cluster_.close(); }

  // Remembers the statement, and prepares it on each other node when that first needs it.
  Task<PreparedPtr> prepare(std::string query);
  // Asks the server even if the statement is remembered, to learn its present columns.
  Task<PreparedPtr> prepare_anew(std::string query);
  // Null unless prepare() would give it without waiting.
  PreparedPtr find_prepared(std::string_view query) const;

  // One page. After a change of schema, it waits until the nodes agree.
  Task<Result> execute(const Statement& statement, Options options = {});
  Task<Result> execute(const Batch& batch, Options options = {});
  // The rows of all pages. Throws Code::bad_message if they exceed Value::max_in_memory.
  Task<List> all_rows(Statement statement, Options options = {}, size_t limit = SIZE_MAX);

  // Known once connected.
  std::vector<NodeInfo> nodes() const { return cluster_.nodes(); }
  const Settings& settings() const { return cluster_.settings(); }

 private:
  struct Request {
    Opcode opcode;
    std::string body;
    Options options;
    std::vector<PreparedPtr> statements;
  };

  struct Attempts;

  template <class Answer>
  Task<Answer> run(Request request);
  // Where to send a request that has failed. Throws the failure if there is nowhere.
  Task<Cluster::ChannelPtr> next_channel(const Request& request, Attempts& attempts,
                                         Cluster::ChannelPtr last);
  // Gives the reason if this node cannot prepare the statement.
  Task<std::optional<Error>> prepare_again(Channel& channel, const Request& request,
                                           std::string id);

  Cluster cluster_;
  std::unordered_map<std::string, PreparedPtr, TextHash, std::equal_to<>> prepared_;
};

// Runs `attempt`, which gives a task, until it ends in anything but an outage.
template <class Attempt>
auto through_outages(std::string source, Attempt attempt) -> decltype(attempt()) {
  for (Backoff backoff;;) {
    try {
      co_return co_await attempt();
    } catch (const Error& failure) {
      if (failure.code() != Code::unavailable) throw;
      log::warn(source, "Cassandra is unavailable, trying again: {}", failure.message());
    }
    co_await sleep(backoff.next());
  }
}

}  // namespace caravan::cql
