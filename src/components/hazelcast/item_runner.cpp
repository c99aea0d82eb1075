#include "components/hazelcast/item_runner.h"

#include "engine/lane.h"

namespace caravan::hazelcast {

ItemRunner::ItemRunner(const Options& options, Inlet& inlet) : options_(options), inlet_(inlet) {
  // A failure must be known here, so that what the route offered can be left out.
  inlet.source_dead_letters();
  if (options.concurrency > 1) inlet.set_concurrency(options.concurrency);
}

Task<> ItemRunner::answer(Exchange exchange, Ack ack, JoinedOffers* transaction) {
  const Value reply_to = exchange.headers["reply-to"];
  const Value correlation = exchange.headers["correlation-id"];
  exchange.pattern = Pattern::in_out;
  co_await inlet_.call(exchange, ack.share(), transaction);
  try {
    if (!exchange.error) {
      const Destination destination = Destination::parse(reply_to.view());
      MqMessage reply = compose(options_, exchange, destination);
      if (!correlation.is_null()) reply.headers.set(Bytes::fixed("correlation-id"), correlation);
      co_await send_item(options_, destination, to_item(reply), transaction);
    }
    ack.done();
  } catch (const Error& failure) {
    ack.settle(Outcome::reject, &failure);
  }
}

Task<Outcome> ItemRunner::run(Bytes data, JoinedOffers* transaction, Map headers) {
  Exchange original{Value::bytes(data)};
  std::optional<Error> failure;
  try {
    auto exchange = read_item(options_, data);
    if (!exchange) co_return Outcome::done;
    exchange->headers.set_all(headers);
    original = std::move(*exchange);
  } catch (...) {
    failure = Error::current();
  }

  if (!failure) {
    using Ending = std::pair<Outcome, std::optional<Error>>;
    const auto promise = std::make_shared<Promise<Ending>>();
    Task<Ending> ending = promise->task();
    Ack ack([promise](Outcome outcome, const Error* error) {
      promise->set(outcome, error != nullptr ? std::optional(*error) : std::nullopt);
    });
    if (original.headers.find("reply-to") != nullptr) {
      const Lane::Busy busy;
      co_await answer(original, std::move(ack), transaction);
    } else {
      inlet_.submit(original, std::move(ack), transaction);
    }
    auto [outcome, error] = co_await ending;
    if (outcome != Outcome::reject || !error)
      co_return outcome == Outcome::done ? outcome : Outcome::retry;
    // Not the item's fault, and a queue can deliver it again.
    const bool outage =
        error->code() == Code::unavailable || error->code() == Code::unknown_outcome;
    if (outage && transaction != nullptr) co_return Outcome::retry;
    failure = std::move(error);
  }

  const Lane::Busy busy;
  if (transaction != nullptr) {
    transaction->offers.clear();
    transaction->after_commit.clear();
  }
  Exchange failed;
  failed.fail(*failure);
  co_await inlet_.park(failed, std::move(original));
  co_return failed.progress.parked ? Outcome::done : Outcome::retry;
}

}  // namespace caravan::hazelcast
