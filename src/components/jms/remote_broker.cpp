#include "components/jms/remote_broker.h"

#include <deque>

#include "base/error.h"
#include "base/log.h"
#include "broker/openwire/translator.h"
#include "io/timer.h"

namespace caravan::jms {
namespace {

using namespace broker::openwire;
using Loss = Client::Loss;
using TransactionStep = TransactionInfo::Step;

// OpenWire's prefetch counts messages, so it starts small and then follows their size.
constexpr size_t first_prefetch = 8;
constexpr size_t prefetched_bytes = size_t{32} << 20;
constexpr size_t largest_body = size_t{1} << 30;

class RemoteBroker final : public Link {
 public:
  explicit RemoteBroker(const ClientOptions& options)
      : client_(options, {[this] { restore(); }, [this] { forget(); },
                          [this](Dispatch& dispatch) { dispatched(dispatch); }}) {}

  Task<> start() override { return client_.start(); }
  bool idle() const override { return client_.is_idle(); }
  Task<> stop() override { return client_.stop(); }
  Consumer::Origin origin() const override { return Consumer::Origin::outside; }

  // A repeated send has the same id, by which the broker stores it once.
  Task<> send(broker::Message message, const Ack* /*share*/) override {
    co_await client_.ask(to_wire(message), Loss::repeat);
  }

  Task<std::unique_ptr<Feed>> subscribe(FeedOptions options) override;

  Task<broker::Destination> create_temporary_queue() override {
    const broker::Destination queue{
        broker::Destination::Kind::temporary_queue,
        fmt::format("{}:{}", client_.id(Type::connection_id).connection, ++last_number_)};
    temporaries_.push_back(queue);
    declare(queue);
    co_return queue;
  }

 private:
  class RemoteFeed;

  WireMessage to_wire(const broker::Message& message) {
    WireMessage wire = outbound_.to_wire(message);
    wire.producer = client_.id(Type::producer_id);
    wire.id = {{}, wire.producer, ++last_message_};
    if (wire.timestamp == 0) wire.timestamp = epoch_milliseconds();
    return wire;
  }

  void declare(const broker::Destination& temporary) {
    client_.tell(DestinationInfo{client_.id(Type::connection_id), temporary});
  }
  void restore();
  void forget();
  void dispatched(Dispatch& dispatch);

  Outbound outbound_;
  int64_t last_message_ = 0;
  int64_t last_number_ = 0;  // Of a consumer, a transaction or a temporary queue.
  std::vector<broker::Destination> temporaries_;
  std::map<int64_t, RemoteFeed*> feeds_;
  Client client_;
};

class RemoteBroker::RemoteFeed final : public Feed {
 public:
  RemoteFeed(RemoteBroker& owner, FeedOptions options)
      : owner_(owner),
        client_(owner.client_),
        options_(std::move(options)),
        id_(client_.id(Type::consumer_id, ++owner.last_number_)) {
    owner_.feeds_[id_.value] = this;
  }

  ~RemoteFeed() override {
    owner_.feeds_.erase(id_.value);
    client_.tell(Remove{id_, last_seen_});
  }

  // Tells the broker. It is done again for each new connection.
  Task<> attach() {
    prefetch_ = std::min(options_.prefetch, first_prefetch);
    ConsumerInfo info{.id = id_,
                      .destination = options_.destination,
                      .prefetch = static_cast<int32_t>(prefetch_),
                      .selector = options_.selector,
                      .durable_name = options_.durable_name,
                      .no_local = options_.no_local,
                      .exclusive = options_.exclusive};
    try {
      co_await client_.ask(info, Loss::fail);
    } catch (const Error& cause) {
      if (cause.code() != Code::unknown_outcome) throw;
    }
  }

  void reattach() {
    reattaching_ = [](RemoteFeed& feed) -> Task<> {
      try {
        co_await feed.attach();
      } catch (const Error& cause) {
        feed.failure_ = cause;
        feed.arrived_.wake_all();
      }
    }(*this);
  }

  // The broker will deliver these again, if it keeps them at all.
  void forget() {
    held_.clear();
    last_seen_ = Remove::none_seen;
    if (is_kept()) inbox_.clear();
  }

  void receive(Dispatch& dispatch) {
    WireMessage& wire = *dispatch.message;
    const uint64_t tag = ++last_tag_;
    held_.emplace_hint(held_.end(), tag,
                       Held{std::move(dispatch.destination), std::string(wire.id.text),
                            std::string(wire.id.producer.connection), wire.id});
    try {
      auto message = std::make_shared<broker::Message>(to_message(wire, largest_body));
      follow_size(message->weight());
      inbox_.push_back({tag, static_cast<uint64_t>(wire.id.broker_sequence), dispatch.redeliveries,
                        std::move(message)});
      arrived_.wake_all();
    } catch (const Error& cause) {
      log::warn("jms", "a message goes to the dead-letter queue: {}", cause.message());
      (void)dead_letter(tag, cause.message());
    }
  }

  Task<> arrival() override {
    while (inbox_.empty()) {
      if (failure_) throw *failure_;
      co_await arrived_.wait();
    }
  }

  std::optional<broker::Delivery> take() override {
    if (inbox_.empty()) return std::nullopt;
    broker::Delivery delivery = std::move(inbox_.front());
    inbox_.pop_front();
    last_seen_ = static_cast<int64_t>(delivery.sequence);
    return delivery;
  }

  bool is_starved() const override { return inbox_.empty() && held_.size() >= prefetch_; }
  bool is_drained() override { return inbox_.empty(); }

  bool holds(uint64_t tag) const override { return !is_kept() || held_.contains(tag); }

  Task<> commit(uint64_t tag, std::vector<broker::Message> sends) override {
    if (!sends.empty())
      return is_kept() ? transact(tag, std::move(sends)) : send_all(tag, std::move(sends));
    if (const auto held = held_.extract(tag)) client_.tell(ack_of(held.mapped()));
    return {};
  }

  Task<> dead_letter(uint64_t tag, std::string cause) override {
    if (const auto held = held_.extract(tag)) {
      MessageAck ack = ack_of(held.mapped());
      ack.kind = MessageAck::Kind::poison;
      ack.cause = {"java.lang.Throwable", std::move(cause)};
      client_.tell(ack);
    }
    return {};
  }

 private:
  struct Held {
    broker::Destination destination;
    std::string text;
    std::string connection;
    MessageId id;  // Its views are stale; the two strings above replace them.
  };

  bool is_kept() const { return options_.destination.is_queue() || !options_.durable_name.empty(); }

  MessageAck ack_of(const Held& held) const {
    MessageId id = held.id;
    id.text = held.text;
    id.producer.connection = held.connection;
    return {.destination = held.destination, .consumer = id_, .first = id, .last = id};
  }

  void follow_size(size_t bytes) {
    recent_size_ = std::max(bytes, recent_size_ - recent_size_ / 16);
    const size_t wanted = std::clamp<size_t>(prefetched_bytes / recent_size_, 1, options_.prefetch);
    const bool is_near = wanted < 2 * prefetch_ && prefetch_ < 2 * wanted;
    if (wanted == prefetch_ || (is_near && wanted != options_.prefetch)) return;
    prefetch_ = wanted;
    client_.tell(ConsumerControl{options_.destination, false, id_, static_cast<int32_t>(wanted)});
  }

  // If the connection breaks, either all of it happened or the message comes again.
  Task<> transact(uint64_t tag, std::vector<broker::Message> sends) {
    const auto held = held_.find(tag);
    if (held == held_.end())
      throw Error(Code::unavailable, "the broker has taken the message back");
    std::string encoded;
    const Id connection = client_.id(Type::connection_id);
    Encoder{encoded}(Type::local_transaction, ++owner_.last_number_, connection);
    const TransactionId id{encoded};
    try {
      client_.tell(TransactionInfo{connection, id, TransactionStep::begin});
      for (const broker::Message& message : sends) {
        WireMessage wire = owner_.to_wire(message);
        wire.transaction = id;
        client_.tell(wire);
      }
      MessageAck ack = ack_of(held->second);
      ack.transaction = id;
      client_.tell(ack);
      co_await client_.ask(TransactionInfo{connection, id, TransactionStep::commit}, Loss::fail);
      held_.erase(tag);
    } catch (const Error& cause) {
      if (cause.code() != Code::unknown_outcome)
        client_.tell(TransactionInfo{connection, id, TransactionStep::rollback});
      throw;
    }
  }

  // A topic's message never comes again, so its sends must outlast a broken connection.
  Task<> send_all(uint64_t tag, std::vector<broker::Message> sends) {
    std::vector<Task<>> sending;
    for (broker::Message& message : sends) sending.push_back(owner_.send(std::move(message), {}));
    for (Task<>& sent : sending) co_await sent;
    co_await commit(tag, {});
  }

  RemoteBroker& owner_;
  Client& client_;
  const FeedOptions options_;
  const Id id_;
  size_t prefetch_ = 0;
  size_t recent_size_ = 0;
  uint64_t last_tag_ = 0;
  int64_t last_seen_ = Remove::none_seen;
  std::map<uint64_t, Held> held_;
  std::deque<broker::Delivery> inbox_;
  std::optional<Error> failure_;
  Signal arrived_;
  Task<> reattaching_;
};

Task<std::unique_ptr<Feed>> RemoteBroker::subscribe(FeedOptions options) {
  auto feed = std::make_unique<RemoteFeed>(*this, std::move(options));
  co_await with_deadline(feed->attach(), 30s,
                         Error(Code::timeout, "the broker did not answer a subscription"));
  co_return feed;
}

void RemoteBroker::restore() {
  for (const broker::Destination& temporary : temporaries_) declare(temporary);
  for (const auto& [number, feed] : feeds_) feed->reattach();
}

void RemoteBroker::forget() {
  for (const auto& [number, feed] : feeds_) feed->forget();
}

void RemoteBroker::dispatched(Dispatch& dispatch) {
  if (const auto feed = feeds_.find(dispatch.consumer.value); feed != feeds_.end())
    feed->second->receive(dispatch);
}

}  // namespace

std::shared_ptr<Link> find_remote_broker(Compiler& compiler, const ClientOptions& options) {
  std::string key = fmt::format("{}\n{}\n{}\n{}", options.user, options.password, options.client_id,
                                options.trusted_file);
  for (const auto& [address, uses_tls] : options.hosts)
    key += fmt::format("\n{} {}", address.str(), uses_tls);
  return compiler.shared<RemoteBroker>(key,
                                       [&] { return std::make_shared<RemoteBroker>(options); });
}

}  // namespace caravan::jms
