#include "components/jms/parking.h"

#include "base/binary.h"
#include "base/log.h"
#include "base/text.h"
#include "components/jms/embedded_broker.h"
#include "components/jms/translation.h"
#include "engine/lane.h"
#include "engine/runtime.h"

namespace caravan::jms {
namespace {

constexpr const char* failed_queue = "caravan.failed";
constexpr const char* replay_queue = "caravan.replay";
// Headers, properties and variables with their exact kinds, which JMS properties cannot hold.
constexpr std::string_view state_property = "CaravanState";
constexpr uint8_t state_version = 1;

broker::Message to_parked(const Failure& failure) {
  const Exchange& exchange = failure.message;
  if (const Stream* stream = exchange.body.stream();
      stream != nullptr && stream->size() > broker::BrokerOptions().message_bytes) {
    throw Error(Code::bad_message, "it is larger than the broker's limit");
  }
  broker::Message message = to_message(exchange, broker::Destination::queue(failed_queue));
  for (const auto name :
       {broker::scheduled_delay, broker::scheduled_period, broker::scheduled_repeat})
    message.erase_property(name);
  message.group.clear();
  std::string state;
  binary::LittleWriter out(state);
  out.put<uint8_t>(state_version);
  for (const Map* map : {&exchange.headers, &exchange.properties, &exchange.variables})
    binary::write_value(out, *map);
  message.set_property(state_property, to_base64(state));
  message.set_property("CaravanRoute", failure.route);
  message.set_property("CaravanEntry", failure.inlet);
  message.set_property("CaravanError", failure.error.describe());
  message.set_property("CaravanErrorType", failure.error.java_class());
  message.set_property("CaravanReplayTo", replay_queue);
  return message;
}

Exchange from_parked(const broker::Message& message) {
  Exchange exchange{.body = to_exchange(message, 0, false).body};
  const std::string state = from_base64(message.property(state_property).view()).value_or("");
  binary::LittleReader in(state);
  if (!is_from_route(message) || in.get<uint8_t>() != state_version)
    throw Error(Code::corrupt, "it is not a parked message");
  for (Map* map : {&exchange.headers, &exchange.properties, &exchange.variables})
    map->set_all(binary::read_value(in).to_map());
  return exchange;
}

class Replayer final : public Service {
 public:
  Replayer(std::shared_ptr<EmbeddedBroker> broker, Runtime& runtime)
      : broker_(std::move(broker)), runtime_(runtime) {}

  void resume() override { reader_ = read(); }
  bool idle() const override { return !feed_ || feed_->is_drained(); }

  Task<> stop() override {
    reader_ = {};
    running_.cancel();
    feed_.reset();
    return {};
  }

 private:
  Task<> read() {
    while (!broker_->is_open()) co_await broker_->opened.wait();
    std::string routes = "''";
    for (const std::string& id : runtime_.route_ids()) routes += ", " + selector_text(id);
    feed_ = co_await broker_->subscribe({.destination = broker::Destination::queue(replay_queue),
                                         .selector = "CaravanRoute IN (" + routes + ")",
                                         .prefetch = 256});
    for (;;) {
      co_await feed_->arrival();
      while (auto delivery = feed_->take()) running_.add(replay(std::move(*delivery)));
    }
  }

  // A message that fails again is parked anew by its route, and so counts as done here.
  Task<> replay(broker::Delivery delivery) {
    const Lane::Busy busy;
    const broker::Message& message = *delivery.message;
    std::optional<Error> refusal;
    try {
      const Outcome outcome = co_await runtime_.replay(message.property("CaravanEntry").to_string(),
                                                       from_parked(message));
      if (outcome == Outcome::retry) co_return;
      if (outcome == Outcome::reject) refusal = Error(Code::bad_message, "it failed again");
    } catch (const Error& failure) {
      if (failure.code() == Code::stopped) co_return;
      refusal = failure.during("cannot replay it");
    }
    std::vector<broker::Message> back;
    if (refusal) {
      runtime_.count_failure(message.property("CaravanRoute").view(), *refusal,
                             "parked in caravan.failed");
      back.emplace_back(message).destination = broker::Destination::queue(failed_queue);
      back.back().id.clear();
    }
    co_await feed_->commit(delivery.tag, std::move(back));
  }

  std::shared_ptr<EmbeddedBroker> broker_;
  Runtime& runtime_;
  std::unique_ptr<Feed> feed_;
  Tasks running_;
  Task<> reader_;
};

}  // namespace

void add_parking(Compiler& compiler) {
  const auto broker = EmbeddedBroker::find(compiler);
  compiler.runtime().set_parking(
      [broker](const Failure& failure) { return broker->send(to_parked(failure), nullptr); });
  compiler.add_service(std::make_shared<Replayer>(broker, compiler.runtime()));
}

}  // namespace caravan::jms
