#include "clients/hazelcast/member.h"

#include "base/error.h"
#include "base/text.h"
#include "io/timer.h"

namespace caravan::hazelcast {
namespace {

constexpr uint32_t authenticate_request = 0x000100;
constexpr uint32_t ping_request = 0x000B00;
constexpr Duration connect_limit = 5s;
constexpr Duration ping_period = 5s;
constexpr Duration longest_retirement = 15s;
constexpr int most_silent_periods = 6;

}  // namespace

Task<std::shared_ptr<Member>> Member::open(Address address, std::string cluster, Uuid client,
                                           Hooks hooks) {
  auto connection = co_await connect(address, connect_limit);
  connection->output() += "CP2";
  auto member = std::make_shared<Member>(std::move(connection), Hooks{});

  Request login(authenticate_request);
  login.fixed(client).fixed<uint8_t>(1).add(cluster).add_null().add_null();
  login.add("CPP").add("5.0").add("caravan").add_list({});
  std::optional<Message> reply;
  try {
    reply = co_await with_deadline(member->call(login), connect_limit,
                                   Error(Code::timeout, "no answer"));
  } catch (const Error& failure) {
    throw error(Code::unavailable, "cannot log in to Hazelcast at {}: {}", address.str(),
                failure.message());
  }
  if (const auto status = reply->fixed<uint8_t>(); status == 1) {
    throw error(Code::denied, "the Hazelcast cluster at {} is not named '{}'", address.str(),
                printable(cluster))
        .hint("set clusterName");
  } else if (status != 0) {
    throw error(Code::unavailable, "Hazelcast at {} does not admit this client (status {})",
                address.str(), status);
  }
  member->id_ = reply->fixed_uuid();
  reply->fixed<uint8_t>();
  member->partitions_ = reply->fixed<int32_t>();
  if (member->partitions_ < 1 || member->partitions_ > 1'000'000)
    throw Error(Code::corrupt, "Hazelcast gave an impossible partition count");
  if (!member->is_open())
    throw error(Code::unavailable, "Hazelcast at {} closed the connection", address.str());
  member->hooks_ = std::move(hooks);
  co_return member;
}

Member::Member(std::unique_ptr<Connection> connection, Hooks hooks)
    : connection_(std::move(connection)),
      hooks_(std::move(hooks)),
      reader_(read()),
      pinger_(keep_alive()) {}

Task<Message> Member::call(const Request& request, int32_t partition, Listener listener) {
  Promise<Message> promise;
  Task<Message> reply = promise.task();
  if (!is_open()) {
    promise.fail(error(Code::unavailable, "the connection to Hazelcast at {} is closed",
                       connection_->peer().str()));
    return reply;
  }
  request.write(connection_->output(), ++last_correlation_, partition);
  waiting_.emplace(last_correlation_, std::move(promise));
  if (listener) listeners_.emplace(last_correlation_, std::move(listener));
  return reply;
}

void Member::dispatch(Message message) {
  if (message.is_event()) {
    if (const auto found = listeners_.find(message.correlation()); found != listeners_.end())
      found->second(message);
    return;
  }
  const auto found = waiting_.find(message.correlation());
  if (found == waiting_.end()) return;
  const auto failure = message.failure();
  failure ? found->second.fail(*failure) : found->second.set(std::move(message));
  waiting_.erase(found);
  if (retired_ && waiting_.empty()) close("");
}

Task<> Member::read() {
  try {
    for (Framer framer; co_await connection_->receive();) {
      heard_ = true;
      while (const size_t size = framer.measure(connection_->input())) {
        dispatch(Message(Bytes(connection_->input().substr(0, size))));
        connection_->consume(size);
      }
      pacing_ = true;
      if (hooks_.pace) co_await hooks_.pace();
      pacing_ = false;
    }
    close(connection_->failure());
  } catch (const Error& failure) {
    close(failure.message());
  }
}

Task<> Member::keep_alive() {
  for (int silent = 0; silent < most_silent_periods;) {
    co_await sleep(ping_period);
    silent = std::exchange(heard_, false) || pacing_ ? 0 : silent + 1;
    Request(ping_request).write(connection_->output(), ++last_correlation_, -1);
  }
  close("no answer for " + format_duration(ping_period * most_silent_periods));
}

void Member::retire() {
  retired_ = true;
  hooks_.lost = nullptr;
  listeners_.clear();
  if (waiting_.empty()) return close("");
  retirement_.start(longest_retirement,
                    [this] { close("another connection to the cluster was lost"); });
}

void Member::close(const std::string& reason) {
  if (std::exchange(closed_, true)) return;
  connection_->close();
  const std::string message =
      fmt::format("lost the connection to Hazelcast at {}: {}", connection_->peer().str(), reason);
  for (auto& entry : std::exchange(waiting_, {}))
    entry.second.fail(Error(Code::unknown_outcome, message));
  if (const auto lost = hooks_.lost) lost(message);
}

}  // namespace caravan::hazelcast
