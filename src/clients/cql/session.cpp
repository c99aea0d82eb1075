#include "clients/cql/session.h"

#include <algorithm>

#include "base/error.h"
#include "clients/cql/refusal.h"

namespace caravan::cql {
namespace {

constexpr size_t max_nodes_tried = 3;
constexpr int max_preparations = 100;  // A batch may need one for each of its statements.
constexpr size_t max_remembered = 1000;

std::string prepare_body(std::string_view query) {
  std::string body;
  binary::BigWriter(body).sized<int32_t>(query);
  return body;
}

Error outcome_unknown(const Error& cause) {
  return error(Code::unknown_outcome, "the statement may or may not have been applied: {}",
               cause.message())
      .as(cause.java_class());
}

void check_size(std::string_view body) {
  if (body.size() > max_frame_body)
    throw error(Code::bad_message, "a request may have at most {} MiB", max_frame_body >> 20);
}

[[noreturn]] void throw_no_node() {
  throw Error(Code::unavailable, "no suitable Cassandra node is up");
}

}  // namespace

// What has gone wrong with a request so far.
struct Session::Attempts {
  static void note(std::unique_ptr<Attempts>& attempts, const Refusal& latest) {
    if (!attempts) attempts = std::make_unique<Attempts>(Attempts{latest});
    attempts->refusal = latest;
  }

  Refusal refusal;
  std::vector<Cluster::ChannelPtr> tried;
  int preparations = 0;
};

// Thousands of these wait at once, so all that a failure needs is kept out of this frame.
template <class Answer>
Task<Answer> Session::run(Request request) {
  check_size(request.body);
  if (!cluster_.is_connected()) co_await cluster_.connect();
  std::unique_ptr<Attempts> attempts;
  for (auto channel = cluster_.choose(request.options, {}); channel;) {
    if (!channel->has_room()) co_await channel->room();
    const bool sent = channel->is_open();
    Reply reply;
    try {
      reply = co_await channel->send(request.opcode, request.body, request.options.timeout);
      if (reply.opcode == Opcode::error) Attempts::note(attempts, Refusal::read(reply.body));
    } catch (const Error& lost) {
      Attempts::note(attempts,
                     {sent ? Refusal::Retry::if_idempotent : Refusal::Retry::always, lost});
    }
    if (reply.opcode == Opcode::error) {
      channel = co_await next_channel(request, *attempts, std::move(channel));
    } else if constexpr (std::is_same_v<Answer, Signature>) {
      co_return Signature::read(reply.body);
    } else {
      Result result(std::move(reply.body));
      if (result.changed_schema()) co_await cluster_.agree_on_schema(channel);
      co_return result;
    }
  }
  throw_no_node();
}

Task<Cluster::ChannelPtr> Session::next_channel(const Request& request, Attempts& attempts,
                                                Cluster::ChannelPtr last) {
  Refusal& refusal = attempts.refusal;
  if (refusal.retry == Refusal::Retry::after_prepare &&
      ++attempts.preparations <= max_preparations) {
    const auto failure = co_await prepare_again(*last, request, refusal.statement_id);
    if (!failure) co_return last;
    refusal.error = *failure;
  }
  // A node that has just come back may not know the table yet, while the others do.
  if (refusal.retry == Refusal::Retry::never && request.opcode != Opcode::prepare)
    throw refusal.error;
  if (refusal.retry == Refusal::Retry::if_idempotent && !*request.options.idempotent)
    throw outcome_unknown(refusal.error);
  attempts.tried.push_back(std::move(last));
  const auto next = cluster_.choose(request.options, attempts.tried);
  if (!next || attempts.tried.size() == max_nodes_tried) throw refusal.error;
  co_return next;
}

Task<std::optional<Error>> Session::prepare_again(Channel& channel, const Request& request,
                                                  std::string id) {
  const auto found = std::ranges::find_if(
      request.statements, [&](const PreparedPtr& statement) { return statement->id == id; });
  if (found == request.statements.end())
    throw Error(Code::corrupt, "the server asks for a statement that was not sent");
  const Prepared& old = **found;
  try {
    const Reply reply = co_await channel.ask(Opcode::prepare, prepare_body(old.query));
    const Signature now = Signature::read(reply.body);
    old.stale = old.stale || now.id != old.id || now.variables != old.variables;
  } catch (const Error& refusal) {
    co_return refusal;
  }
  if (!old.stale) co_return std::nullopt;
  throw error(Code::unavailable, "the table {} has changed", printable(old.traits.table));
}

PreparedPtr Session::find_prepared(std::string_view query) const {
  const auto found = prepared_.find(query);
  return found == prepared_.end() || found->second->stale ? nullptr : found->second;
}

Task<PreparedPtr> Session::prepare(std::string query) {
  if (PreparedPtr known = find_prepared(query)) co_return known;
  co_return co_await prepare_anew(std::move(query));
}

Task<PreparedPtr> Session::prepare_anew(std::string query) {
  const Options anywhere{.consistency = Consistency::one, .idempotent = true};
  Signature signature = co_await run<Signature>({Opcode::prepare, prepare_body(query), anywhere});
  if (prepared_.size() >= max_remembered) prepared_.clear();
  co_return prepared_[query] =
      std::make_shared<Prepared>(Prepared{std::move(signature), query, Traits::of(query)});
}

Task<Result> Session::execute(const Statement& statement, Options options) {
  const PreparedPtr& prepared = statement.prepared();
  if (!options.timestamp) options.timestamp = next_timestamp();
  if (!options.token) options.token = statement.token();
  if (!options.idempotent) options.idempotent = prepared->traits.idempotent;
  std::string body = request_body(statement, options);
  return run<Result>({prepared->id.empty() ? Opcode::query : Opcode::execute,
                      std::move(body),
                      std::move(options),
                      {prepared}});
}

Task<Result> Session::execute(const Batch& batch, Options options) {
  std::vector<PreparedPtr> statements;
  bool idempotent = true;
  for (const Statement& statement : batch.statements) {
    if (!options.token) options.token = statement.token();
    idempotent = idempotent && statement.prepared()->traits.idempotent;
    if (statements.empty() || statements.back() != statement.prepared())
      statements.push_back(statement.prepared());
  }
  if (!options.timestamp) options.timestamp = next_timestamp();
  if (!options.idempotent) options.idempotent = idempotent;
  std::string body = request_body(batch, options);
  return run<Result>({Opcode::batch, std::move(body), std::move(options), std::move(statements)});
}

Task<List> Session::all_rows(Statement statement, Options options, size_t limit) {
  options.page_size = static_cast<int>(std::min<size_t>(options.page_size, limit));
  List rows;
  size_t bytes = 0;
  do {
    const Result page = co_await execute(statement, options);
    bytes += page.bytes() + page.size() * page.columns().size() * sizeof(Map::Entry);
    if (bytes > Value::max_in_memory) {
      throw error(Code::bad_message, "the result exceeds the {} MiB that one message may hold",
                  Value::max_in_memory >> 20)
          .hint("add a LIMIT, or scan the table");
    }
    for (size_t i = 0; i < page.size() && rows.size() < limit; ++i) rows.push_back(page.row(i));
    options.paging_state = page.paging_state();
  } while (!options.paging_state.empty() && rows.size() < limit);
  co_return rows;
}

}  // namespace caravan::cql
