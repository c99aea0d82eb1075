#include "broker/openwire/client.h"

#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "broker/heartbeat.h"
#include "flow/backoff.h"

namespace caravan::broker::openwire {
namespace {

constexpr Duration time_to_connect = 15s;
constexpr Duration time_to_leave = 5s;
constexpr size_t frame_limit = size_t{1} << 30;
constexpr int32_t login_request = -1;

Error connection_lost() { return {Code::unknown_outcome, "the connection to the broker broke"}; }

}  // namespace

Client::Client(ClientOptions options, Events events)
    : options_(std::move(options)), events_(std::move(events)), id_("ID:" + random_uuid() + ":1") {}

Task<> Client::start() {
  if (std::ranges::any_of(options_.hosts, &ClientOptions::Host::uses_tls))
    tls_ = client_tls({.trusted_file = options_.trusted_file});
  Task<> tried = first_round_.task();
  running_ = stay_connected();
  return tried;
}

Task<> Client::stop() {
  if (is_online_) {
    Task<> leaving = ask(Remove{id(Type::connection_id), Remove::none_seen}, Loss::fail);
    if (!co_await ends_within(leaving, time_to_leave))
      log::warn("openwire", "the broker did not confirm the last acknowledgements");
    tell(Shutdown{});
  }
  running_ = {};
  if (std::exchange(is_online_, false)) co_await connection_->finish(time_to_leave);
  connection_.reset();
  requests_.clear();
}

Task<> Client::submit(std::string frame, Loss loss) {
  if (!is_online_ && loss == Loss::fail) throw connection_lost();
  if (is_online_) connection_->output() += frame;
  Request& request = requests_[last_request_];
  if (loss == Loss::repeat) request.frame = std::move(frame);
  return request.answered.task();
}

Task<> Client::stay_connected() {
  for (Backoff backoff;; co_await sleep(backoff.next())) {
    for (const ClientOptions::Host& host : options_.hosts) {
      try {
        co_await converse(host);
      } catch (const Error& cause) {
        if (cause.code() == Code::denied && first_round_.wanted())
          co_return first_round_.fail(cause.during(host.address.str()));
        if (is_online_) backoff.reset();
        if (backoff.attempts() % 10 == 0)
          log::warn("openwire", "{}: {}; trying again", host.address.str(), cause.message());
      }
      go_offline();
    }
    first_round_.set();
  }
}

// It ends only by throwing.
Task<> Client::converse(const ClientOptions::Host& host) {
  connection_ = co_await connect(host.address, time_to_connect, host.uses_tls ? tls_ : nullptr);
  longest_silence_.reset();
  write_offer(connection_->output(), frame_limit);
  Task<> reading = read();
  co_await with_deadline(log_in(), time_to_connect,
                         Error(Code::timeout, "the broker did not answer the login"));
  log::info("openwire", "connected to {}", host.address.str());
  is_online_ = was_online_ = true;
  tell(SessionInfo{id(Type::session_id)});
  tell(ProducerInfo{id(Type::producer_id)});
  std::erase_if(requests_, [](const auto& one) { return !one.second.answered.wanted(); });
  events_.connected();
  for (const auto& [number, request] : requests_) connection_->output() += request.frame;
  first_round_.set();
  co_await reading;
  throw Error(Code::unavailable, connection_->failure());
}

Task<> Client::log_in() {
  while (!longest_silence_ && connection_->is_open()) co_await agreed_.wait();
  if (!connection_->is_open()) throw Error(Code::unavailable, "no OpenWire broker answers there");
  ConnectionInfo info{.id = id(Type::connection_id),
                      .client_id = options_.client_id.empty() ? id_ : options_.client_id,
                      .password = options_.password,
                      .user = options_.user,
                      .fails_over = true,
                      .is_reconnect = was_online_};
  write_frame(connection_->output(), info, login_request);
  co_await requests_[login_request].answered.task();
}

Task<> Client::read() {
  Heartbeat heartbeat;
  try {
    while (co_await connection_->receive()) {
      heartbeat.heard();
      while (const auto frame = first_frame(connection_->input(), frame_limit)) {
        if (longest_silence_) {
          handle(*frame);
        } else if (const Duration silence = longest_silence_.emplace(accept_offer(*frame));
                   silence > 0ms) {
          heartbeat.expect_every(silence, [this] { connection_->close(); });
          heartbeat.send_every(silence * 2 / 3, [this] { tell(KeepAlive{}); });
        }
        connection_->consume(frame_prefix + frame->size());
      }
      agreed_.wake_all();
      heartbeat.listen();
    }
  } catch (const Error& cause) {
    log::warn("openwire", "closing {}: {}", connection_->peer().str(), cause.message());
  }
  connection_->close();
  agreed_.wake_all();
  if (auto login = requests_.extract(login_request))
    login.mapped().answered.fail(connection_lost());
}

void Client::handle(std::string_view frame) {
  Decoder in(frame);
  const Header header = in.header();
  if (header.type == Type::dispatch) {
    auto dispatch = in.read<Dispatch>();
    if (dispatch.message) events_.dispatched(dispatch);
  } else if (header.type >= Type::response && header.type <= Type::integer_response) {
    const Response response = in.read(Response{header.type});
    if (auto request = requests_.extract(response.request)) {
      Promise<>& answered = request.mapped().answered;
      header.type == Type::exception_response ? answered.fail(to_error(response.failure))
                                              : answered.set();
    }
  } else if (header.type == Type::keep_alive && header.wants_response) {
    tell(KeepAlive{});
  } else if (header.type == Type::connection_error) {
    log::warn("openwire", "{}", to_error(in.read<ConnectionError>().cause).message());
  } else if (header.type == Type::shutdown ||
             (header.type == Type::consumer_control && in.read<ConsumerControl>().closes)) {
    throw Error(Code::unavailable, "the broker has asked for it");
  }
}

void Client::go_offline() {
  connection_.reset();
  for (auto& [number, request] : requests_) {
    if (request.frame.empty()) request.answered.fail(connection_lost());
  }
  std::erase_if(requests_, [](const auto& one) { return !one.second.answered.wanted(); });
  if (std::exchange(is_online_, false)) events_.disconnected();
}

}  // namespace caravan::broker::openwire
