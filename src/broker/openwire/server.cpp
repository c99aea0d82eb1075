// The broker's side of an OpenWire conversation.

#include <deque>
#include <set>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "broker/conversation.h"
#include "broker/openwire/codec.h"
#include "broker/openwire/transactions.h"

namespace caravan::broker {
namespace openwire {
namespace {

// A JMS connection logs in only when it is first used.
constexpr Duration time_to_log_in = 10min;
// Commands that wait for room. Beyond this nothing more is read.
constexpr size_t most_parked_bytes = size_t{16} << 20;
// What a client charges its window for a message, besides the body and the properties.
constexpr size_t message_overhead = 1024;
// The client follows temporary destinations through a consumer of this session.
constexpr int64_t advisory_session = -1;

class OpenWireConversation final : public Conversation {
 public:
  OpenWireConversation(Connection& connection, Broker& broker, Users& users)
      : Conversation("openwire", connection, broker), users_(users) {}
  ~OpenWireConversation() { leave(); }

 private:
  // Connections by user and id, so that a client that reconnects can replace its old socket.
  using Name = std::tuple<const Broker*, const User*, std::string>;
  static inline thread_local std::map<Name, OpenWireConversation*> connected;

  // Modified UTF-8 can double a text, and the headers have an allowance.
  size_t frame_limit() const {
    return std::min<size_t>(2 * broker_.options().message_bytes + (16 << 20), INT32_MAX);
  }

  void greet() override { write_offer(connection_.output(), frame_limit()); }

  Task<> take_input() override {
    while (!has_ended()) {
      const auto frame =
          first_frame(connection_.input(), session_ ? frame_limit() : most_before_login);
      if (!frame) break;
      co_await handle(*frame);
      connection_.consume(frame_prefix + frame->size());
    }
  }

  void let_go() override {
    unparking_ = {};
    transactions_.reset();
    subscriptions_.clear();
  }

  void leave() override {
    let_go();
    session_.reset();
    if (const auto name = std::exchange(name_, std::nullopt)) connected.erase(*name);
  }

  void write_error(std::string& out, const Error& cause) const override {
    if (has_agreed_) write_frame(out, ConnectionError{to_throwable(cause)});
  }

  bool has_passing_subscription() const override {
    return std::ranges::any_of(subscriptions_,
                               [](const auto& one) { return one.second.ends_with_client(); });
  }

  void resume_deliveries() override {
    for (auto& [key, subscription] : subscriptions_) subscription.consumer().resume();
  }

  void agree(std::string_view offer) {
    const Duration silence = accept_offer(offer);
    has_agreed_ = true;
    deadline_.cancel();
    if (!users_.empty()) deadline_.start(time_to_log_in, [this] { drop("it did not log in"); });
    // Each connection is an XA resource of its own, so no transaction is asked to span two.
    const std::string id = "ID:" + random_uuid();
    write_frame(connection_.output(), BrokerInfo{{Type::broker_id, id}, "caravan"});
    if (silence == 0ms) return;
    heartbeat_.expect_every(silence, [this] { drop("it has been silent for too long"); });
    heartbeat_.send_every(silence * 2 / 3, [this] {
      if (connection_.unsent() == 0 && !has_ended()) write_frame(connection_.output(), KeepAlive{});
    });
  }

  // A refused command is answered, and one that cannot be decoded ends the conversation.
  Task<> handle(std::string_view frame, bool was_parked = false) {
    if (!has_agreed_) {
      agree(frame);
      return {};
    }
    Decoder in(frame);
    const Header header = in.header();
    if (header.type == Type::keep_alive) {
      if (header.wants_response) write_frame(connection_.output(), KeepAlive{});
      return {};
    }
    if (header.type == Type::shutdown) return shut_down();
    if (header.type == Type::connection_info) return log_in(header, in.read<ConnectionInfo>());
    const bool must_park = !was_parked && (!parked_.empty() || !broker_.has_room());
    try {
      Response response{.request = header.id};
      Mark mark = 0;
      if (header.type == Type::connection_control) {
        // A failover client sends this even before it logs in.
      } else if (!session_) {
        throw Error(Code::denied, "the connection has not logged in");
      } else if (is_message(header.type)) {
        WireMessage wire{header.type};
        wire.fields(in);
        if (must_park && wire.transaction.encoded.empty()) return park(frame);
        mark = send(header, wire);
      } else if (header.type == Type::transaction_info) {
        const auto info = in.read<TransactionInfo>();
        if (must_park && transactions_->needs_room(info)) return park(frame);
        mark = transactions_->perform(info, response);
      } else if (header.type == Type::remove) {
        const auto removal = in.read<Remove>();
        if (removal.id.type == Type::connection_id) return log_out(header, removal);
        remove(removal);
      } else {
        mark = perform(header, in);
      }
      // Even without a response, the client hears if the store fails.
      if (mark != 0 || header.wants_response) {
        std::string& out = replies_.after(mark);
        if (header.wants_response) write_frame(out, response);
      }
    } catch (const Error& cause) {
      if (cause.code() == Code::corrupt) throw;
      decline(header, cause);
    }
    return {};
  }

  void decline(const Header& header, const Error& cause) {
    if (!header.wants_response) return write_error(replies_.after(0), cause);
    write_frame(replies_.after(0),
                Response{Type::exception_response, header.id, to_throwable(cause)});
  }

  void confirm(const Header& header, Mark mark) {
    if (header.wants_response) write_frame(replies_.after(mark), Response{.request = header.id});
  }

  Mark perform(const Header& header, Decoder& in) {
    switch (header.type) {
      case Type::ack:
        acknowledge(in.read<MessageAck>());
        return header.wants_response ? all_changes() : 0;
      case Type::pull: {
        const auto pull = in.read<Pull>();
        if (Subscription* subscription = find(pull.consumer)) subscription->pull(pull.timeout);
        return 0;
      }
      case Type::consumer_control: {
        const auto control = in.read<ConsumerControl>();
        if (Subscription* subscription = find(control.consumer))
          subscription->consumer().set_prefetch(std::max(control.prefetch, 0));
        return 0;
      }
      case Type::consumer_info:
        return subscribe(in.read<ConsumerInfo>());
      case Type::producer_info:
        add_producer(in.read<ProducerInfo>());
        return 0;
      case Type::destination_info: {
        auto info = in.read<DestinationInfo>();
        const bool is_temporary = info.destination.is_temporary();
        if (info.removes) {
          session_->remove(info.destination);
        } else if (is_temporary) {
          session_->create_temporary(std::move(info.destination));
        }
        return is_temporary ? 0 : all_changes();
      }
      case Type::remove_subscription:
        session_->unsubscribe(in.read<RemoveSubscription>().name);
        return all_changes();
      case Type::session_info:
      case Type::flush:
        return 0;
      case Type::broker_info:
        throw Error(Code::corrupt, "Caravan does not join networks of brokers");
      default:
        throw error(Code::corrupt, "a client cannot send commands of type {}",
                    static_cast<int>(header.type));
    }
  }

  // Consumers go on after the store has failed.
  Mark all_changes() const { return broker_.has_failed() ? 0 : broker_.mark(); }

  Task<> log_in(Header header, ConnectionInfo info) {
    if (session_) throw Error(Code::corrupt, "the connection has already logged in");
    try {
      if (!users_.empty()) user_ = co_await users_.log_in(info.user, info.password);
      Name name{&broker_, user_, info.id.connection};
      if (const auto old = connected.find(name); old != connected.end())
        old->second->evict("it has reconnected");
      session_.emplace(broker_, user_).set_client_id(info.client_id);
      connected[name_.emplace(std::move(name))] = this;
    } catch (const Error& cause) {
      session_.reset();
      decline(header, cause);
      if (cause.code() == Code::denied) refuse(cause);
      co_return;
    }
    deadline_.cancel();
    transactions_.emplace(broker_, *session_, subscriptions_);
    fails_over_ = info.fails_over || info.is_reconnect;
    may_repeat_ = info.is_reconnect;
    confirm(header, 0);
  }

  // The response vouches for all that the connection sent and acknowledged.
  Task<> log_out(Header header, Remove removal) {
    remove(removal);
    co_await unparking_;
    leave();
    confirm(header, all_changes());
  }

  Task<> shut_down() {
    co_await unparking_;
    end();
  }

  void remove(const Remove& removal) {
    const Id& id = removal.id;
    const auto range_in = [&](auto& keyed) {
      if (id.type == Type::connection_id) return std::pair(keyed.begin(), keyed.end());
      if (id.type != Type::session_id) return keyed.equal_range(key_of(id));
      return std::pair(keyed.lower_bound({id.session, INT64_MIN}),
                       keyed.upper_bound({id.session, INT64_MAX}));
    };
    if (id.type != Type::consumer_id) {
      const auto [first, last] = range_in(windowed_);
      windowed_.erase(first, last);
    }
    if (id.type == Type::producer_id) return;
    if (id.session == advisory_session) session_->watch_temporaries(nullptr);
    for (auto [at, last] = range_in(subscriptions_); at != last; at = subscriptions_.erase(at))
      at->second.release(removal.last_seen);
  }

  void add_producer(const ProducerInfo& info) {
    if (!info.destination.empty()) session_->check_may_write(info.destination);
    if (info.window <= 0) return;
    if (windowed_.size() >= most_open) throw Error(Code::bad_message, "too many producers");
    windowed_.insert(key_of(info.id));
  }

  Mark send(const Header& header, WireMessage& wire) {
    if (!header.wants_response && windowed_.contains(key_of(wire.producer))) {
      // It goes behind the sync of earlier messages, so the window bounds what a crash can lose.
      const size_t size = message_overhead + wire.content.data.size() + wire.properties.data.size();
      write_frame(replies_.after(0), ProducerAck{wire.producer, static_cast<int32_t>(size)});
    }
    try {
      Message message = to_message(wire, broker_.options().message_bytes);
      if (user_ != nullptr && !message.user.empty()) message.user = user_->name;
      if (!wire.transaction.encoded.empty()) {
        transactions_->send(wire.transaction, std::move(message));
        return 0;
      }
      if (fails_over_ && message.persistent) {
        // With the user's name, so that nobody can have another's messages taken for repeats.
        message.producer = (user_ != nullptr ? user_->name + ' ' : "") + to_text(wire.id.producer);
        message.producer_sequence = wire.id.sequence;
        if (may_repeat_ && broker_.last_stored(message.producer) >= wire.id.sequence)
          return broker_.mark();
      }
      return session_->post(std::move(message));
    } catch (const Error& cause) {
      if (!header.wants_response) transactions_->doom(wire.transaction, cause);
      throw;
    }
  }

  // Reading goes on while sends wait, because this connection's consumers may be what makes room.
  Task<> park(std::string_view frame) {
    parked_bytes_ += parked_.emplace_back(frame).size();
    if (!unparking_.pending()) unparking_ = unpark();
    if (parked_bytes_ > most_parked_bytes) co_await unparking_;
  }

  Task<> unpark() {
    try {
      for (; !parked_.empty(); parked_.pop_front()) {
        if (!broker_.has_room()) co_await room();
        co_await handle(parked_.front(), true);
        parked_bytes_ -= parked_.front().size();
      }
    } catch (const Error& cause) {
      refuse(cause);
    }
  }

  Subscription* find(const Id& consumer) {
    const auto found = subscriptions_.find(key_of(consumer));
    return found != subscriptions_.end() ? &found->second : nullptr;
  }

  Mark subscribe(ConsumerInfo info) {
    if (info.id.session == advisory_session) {
      advise(info);
      return 0;
    }
    if (subscriptions_.size() >= most_open) throw Error(Code::bad_message, "too many consumers");
    const Key key = key_of(info.id);
    subscriptions_.try_emplace(key, *session_, outlet_, std::move(info));
    return all_changes();
  }

  void deliver(Dispatch& dispatch) {
    std::string& out = connection_.output();
    const size_t before = out.size();
    write_frame(out, dispatch);
    note_delivery(out.size() - before);
  }

  // The client will not send to a temporary destination that it has not heard of. So these do not
  // queue behind responses, and come before any message that could name one.
  void advise(const ConsumerInfo& info) {
    session_->watch_temporaries([this, connection = std::string(info.id.connection),
                                 number = info.id.value](const Destination& temporary, bool added) {
      if (has_ended()) return;
      if (connection_.unsent() > frame_limit()) return drop("it has stopped reading");
      std::string change;
      DestinationInfo news{{Type::connection_id, connection}, temporary, !added};
      Encoder(change).command(news);
      const Destination topic = Destination::topic(
          temporary.is_queue() ? "ActiveMQ.Advisory.TempQueue" : "ActiveMQ.Advisory.TempTopic");
      const Id producer{Type::producer_id, "ID:caravan"};
      write_frame(connection_.output(),
                  Dispatch{{Type::consumer_id, connection, advisory_session, number},
                           topic,
                           WireMessage{.producer = producer,
                                       .destination = topic,
                                       .id = {{}, producer, ++outlet_.last_sequence},
                                       .attachment = {change}}});
    });
  }

  // An acknowledgement of what the consumer does not hold is left over from before a failover.
  void acknowledge(const MessageAck& ack) {
    using Kind = MessageAck::Kind;
    Subscription* subscription = find(ack.consumer);
    const bool consumes = ack.kind == Kind::range || ack.kind == Kind::single;
    if (consumes && !ack.transaction.encoded.empty()) {
      try {
        return transactions_->acknowledge(ack, subscription);
      } catch (const Error& cause) {
        transactions_->doom(ack.transaction, cause);
        throw;
      }
    }
    if (subscription == nullptr || !ack.last) return;
    if (ack.kind == Kind::delivered) return subscription->set_aside(*ack.last);
    if (!consumes && ack.kind != Kind::poison && ack.kind != Kind::expired) return;
    Consumer& consumer = subscription->consumer();
    for (const auto& [sequence, held] : subscription->take(ack)) {
      if (consumes) {
        consumer.ack(held.tag);
      } else if (ack.kind == Kind::expired) {
        consumer.expire(held.tag);
      } else {
        (void)consumer.reject(held.tag, ack.cause.java_class + ": " + ack.cause.message);
      }
    }
  }

  Users& users_;
  const User* user_ = nullptr;
  std::optional<Name> name_;
  bool has_agreed_ = false;
  bool fails_over_ = false;
  bool may_repeat_ = false;  // It may send again what an earlier socket sent.

  std::optional<Session> session_;
  Subscription::Outlet outlet_{[this](Dispatch& dispatch) { deliver(dispatch); },
                               [this] { return is_ready(); }};
  Subscriptions subscriptions_;
  std::optional<Transactions> transactions_;
  std::set<Key> windowed_;  // Producers that wait for ProducerAck.
  std::deque<std::string> parked_;
  size_t parked_bytes_ = 0;
  Task<> unparking_;
};

}  // namespace
}  // namespace openwire

Task<> serve_openwire(Connection& connection, Broker& broker, Users& users) {
  openwire::OpenWireConversation conversation(connection, broker, users);
  co_await conversation.run();
}

}  // namespace caravan::broker
