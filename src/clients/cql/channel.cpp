#include "clients/cql/channel.h"

#include "base/error.h"
#include "base/log.h"
#include "clients/cql/refusal.h"
#include "clients/cql/statement.h"

namespace caravan::cql {
namespace {

constexpr uint16_t thrift_port = 9160;
constexpr size_t max_abandoned = 256;
constexpr auto deadline_precision = 100ms;

std::string strings(size_t count, std::initializer_list<std::string_view> items) {
  std::string body;
  binary::BigWriter out(body);
  out.put<uint16_t>(count);
  for (const std::string_view item : items) out.sized<uint16_t>(item);
  return body;
}

}  // namespace

Task<std::shared_ptr<Channel>> Channel::open(Address address, const Settings& settings,
                                             OnEvent on_event) {
  std::shared_ptr<Channel> channel;
  try {
    auto connection = co_await connect(address, settings.connect_timeout, settings.tls);
    channel = std::make_shared<Channel>(address, settings, std::move(connection), on_event);
    co_await channel->log_in();
    co_return channel;
  } catch (const Error& failure) {
    if (failure.code() != Code::unavailable || (channel && channel->heard_)) throw;
    if (address.port == thrift_port) {
      throw error(Code::bad_config, "{} is a Thrift port, and Caravan speaks CQL", address.str())
          .hint("use the native port, which is usually 9042")
          .caused_by(failure);
    }
    if (!channel) throw;
    throw error(Code::unavailable, "{}; is it a Thrift port, or does it need TLS?",
                failure.message());
  }
}

Channel::Channel(Address address, const Settings& settings, std::unique_ptr<Connection> connection,
                 OnEvent on_event)
    : address_(std::move(address)),
      settings_(settings),
      connection_(std::move(connection)),
      on_event_(std::move(on_event)) {
  tasks_.add(read());
}

Task<> Channel::log_in() {
  const std::string startup = settings_.compresses
                                  ? strings(2, {"CQL_VERSION", "3.0.0", "COMPRESSION", "lz4"})
                                  : strings(1, {"CQL_VERSION", "3.0.0"});
  Reply reply = co_await ask(Opcode::startup, startup);
  compresses_ = settings_.compresses;
  if (reply.opcode == Opcode::authenticate) co_await authenticate(std::move(reply));
  co_await ask(Opcode::register_for_events, strings(2, {"TOPOLOGY_CHANGE", "STATUS_CHANGE"}));
  if (!settings_.keyspace.empty()) {
    try {
      const Statement use("USE " + quoted(settings_.keyspace));
      co_await ask(Opcode::query, request_body(use, {.timestamp = 0}));
    } catch (const Error& refusal) {
      if (refusal.code() != Code::bad_message) throw;
      throw Error(Code::bad_config, refusal.message());
    }
  }
  tasks_.add(keep_alive());
}

Task<> Channel::authenticate(Reply challenge) {
  if (settings_.username.empty())
    throw error(Code::denied, "{} needs a username and a password", address_.str());
  constexpr int max_rounds = 8;
  std::string token;
  binary::BigWriter(token).sized<int32_t>('\0' + settings_.username + '\0' + settings_.password);
  for (int round = 0; challenge.opcode != Opcode::auth_success; ++round) {
    if (round == max_rounds)
      throw error(Code::denied, "{} wants another kind of login than a password", address_.str());
    try {
      challenge = co_await ask(Opcode::auth_response, token);
    } catch (const Error& refusal) {
      // Cassandra reports too few replicas of its table of roles as bad credentials.
      if (!refusal.message().starts_with("Unable to perform authentication")) throw;
      throw Error(Code::unavailable, refusal.message());
    }
  }
}

Error Channel::failure() const {
  return error(Code::unavailable, "{}: {}", address_.str(),
               failure_.empty() ? connection_->failure() : failure_);
}

Task<> Channel::closed() {
  while (is_open()) co_await ended_.wait();
}

void Channel::close(std::string reason) {
  if (!failure_.empty()) return;
  failure_ = std::move(reason);
  connection_->close();
  deadlines_.cancel();
  for (Stream& stream : streams_) stream.reply.fail(failure());
  freed_.wake_all();
  ended_.wake_all();
}

Task<> Channel::room() {
  Turns::Ticket turn(queue_);
  co_await turn;
  while (is_open() && !has_room()) co_await freed_.wait();
}

Task<Reply> Channel::send(Opcode opcode, std::string_view body, Duration limit) {
  if (!is_open()) throw failure();
  if (free_.empty()) {
    free_.push_back(static_cast<int16_t>(streams_.size()));
    streams_.emplace_back();
  }
  const int16_t id = free_.back();
  free_.pop_back();
  write_request(connection_->output(), id, opcode, body, compresses_);
  ++in_flight_;
  if (!deadlines_.pending()) deadlines_.start(deadline_precision, [this] { check_deadlines(); });
  Stream& stream = streams_[id];
  stream.state = Stream::State::waiting;
  stream.deadline = Clock::now() + limit;
  return stream.reply.task();
}

Task<Reply> Channel::ask(Opcode opcode, std::string body) {
  co_await room();
  Reply reply = co_await send(opcode, body, settings_.connect_timeout);
  if (reply.opcode == Opcode::error) throw Refusal::read(reply.body).error;
  co_return reply;
}

Task<> Channel::read() {
  try {
    while (co_await connection_->receive()) {
      std::string_view input = connection_->input();
      while (auto reply = take_reply(input)) deliver(std::move(*reply));
      connection_->consume(connection_->input().size() - input.size());
      freed_.wake_all();
    }
    close(connection_->failure());
  } catch (const Error& nonsense) {
    close(nonsense.message());
  }
}

void Channel::deliver(Reply reply) {
  heard_ = true;
  if (reply.opcode == Opcode::event) return on_event_(reply.body);
  const auto id = static_cast<uint16_t>(reply.stream);
  if (id >= streams_.size() || streams_[id].state == Stream::State::free) {
    if (reply.opcode == Opcode::error) throw Refusal::read(reply.body).error;
    throw Error(Code::corrupt, "it answered a request that was never sent");
  }
  if (!reply.warning.empty()) log::debug("cql", "{} warns: {}", address_.str(), reply.warning);
  Stream& stream = streams_[id];
  --(stream.state == Stream::State::waiting ? in_flight_ : abandoned_);
  stream.state = Stream::State::free;
  free_.push_back(reply.stream);
  stream.reply.set(std::move(reply));
}

void Channel::check_deadlines() {
  const auto now = Clock::now();
  for (Stream& stream : streams_) {
    if (stream.state != Stream::State::waiting || stream.deadline > now) continue;
    stream.state = Stream::State::abandoned;
    --in_flight_;
    ++abandoned_;
    stream.reply.fail(timed_out(address_.str() + " did not answer in time"));
    freed_.wake_all();
    suspected_.wake_all();
  }
  if (abandoned_ >= max_abandoned) return close("too many requests went unanswered");
  if (in_flight_ > 0) deadlines_.start(deadline_precision, [this] { check_deadlines(); });
}

Task<> Channel::keep_alive() {
  while (is_open()) {
    heard_ = false;
    const bool suspect = co_await wait_for(suspected_, settings_.heartbeat);
    if (heard_ && !suspect) continue;
    heard_ = false;
    try {
      co_await send(Opcode::options, "", settings_.connect_timeout);
    } catch (const Error&) {
      if (!heard_) close("it stopped answering");
    }
  }
}

}  // namespace caravan::cql
