#include "broker/control/protocol.h"

#include "base/binary.h"
#include "base/error.h"
#include "broker/control/commands.h"
#include "io/local_socket.h"
#include "io/timer.h"

// Each side sends values, each after its length. A request is answered by {row} any number of
// times, and then by {} or {error, code, hint}.
namespace caravan::broker::control {
namespace {

constexpr size_t most_unsent = size_t{1} << 20;
constexpr size_t largest_value = size_t{512} << 20;
// For a process that holds the directory, and is still starting or already stopping.
constexpr Duration patience = 5s;

void put(Connection& connection, const Value& value) {
  binary::LittleWriter out(connection.output());
  const size_t start = out.position();
  out.put<uint32_t>(0);
  binary::write_value(out, value);
  out.patch<uint32_t>(start, out.position() - start - sizeof(uint32_t));
}

// Null once the connection has ended.
Task<Value> get(Connection& connection) {
  do {
    binary::LittleReader in(connection.input());
    if (in.rest().size() < sizeof(uint32_t)) continue;
    const size_t size = in.get<uint32_t>();
    if (size > largest_value) throw Error(Code::corrupt, "a control request is too large");
    if (in.rest().size() < size) continue;
    Value value = binary::read_value(in);
    connection.consume(sizeof(uint32_t) + size);
    co_return value;
  } while (co_await connection.receive());
  co_return Value();
}

}  // namespace

Task<> serve(Connection& connection, Broker& broker, Users& /*users*/) {
  const auto emit = [&](Value row) -> Task<> {
    put(connection, Map{{"row", std::move(row)}});
    if (connection.unsent() > most_unsent) co_await connection.drain(most_unsent / 2);
    if (!connection.is_open()) throw Error(Code::stopped, "the command has ended");
  };
  for (Value request; !(request = co_await get(connection)).is_null();) {
    try {
      co_await run(broker, request, emit);
      put(connection, Map{});
    } catch (const Error& cause) {
      put(connection, Map{{"error", cause.message()},
                          {"code", static_cast<int>(cause.code())},
                          {"hint", cause.hint()}});
    }
  }
}

Task<> Client::open(bool may_create) {
  const auto deadline = Clock::now() + patience;
  while (!(connection_ = connect_locally(data_.path(), socket_name))) {
    if (!data_.is_in_use() || Clock::now() > deadline) {
      if (!data_.lock() && !may_create) {
        throw error(Code::bad_config, "{} is not a data directory", data_.path())
            .hint("name one with --data-dir");
      }
      broker_ = co_await Broker::open(data_.open_journal());
      co_return;
    }
    co_await sleep(20ms);
  }
}

Task<> Client::ask(Value request, std::function<void(const Value&)> take) {
  if (broker_) {
    co_return co_await run(*broker_, request, [&](const Value& row) {
      take(row);
      return Task<>();
    });
  }
  put(*connection_, request);
  for (;;) {
    const Value answer = co_await get(*connection_);
    if (answer.is_null())
      throw Error(Code::unknown_outcome, "the broker stopped before it answered");
    if (!answer["error"].is_null()) {
      throw Error(static_cast<Code>(answer["code"].to_integer()), answer["error"].to_string())
          .hint(answer["hint"].to_string());
    }
    if (answer["row"].is_null()) co_return;
    take(answer["row"]);
  }
}

Task<> Client::close() { return broker_ ? broker_->close() : Task<>(); }

}  // namespace caravan::broker::control
