// The broker's side of a STOMP 1.0, 1.1 or 1.2 conversation.

#include <algorithm>
#include <charconv>
#include <map>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "broker/conversation.h"
#include "broker/stomp/subscription.h"
#include "broker/stomp/translator.h"

namespace caravan::broker {
namespace stomp {
namespace {

constexpr std::array<std::string_view, 3> version_names = {"1.0", "1.1", "1.2"};

Version negotiate(std::string_view offered) {
  std::optional<Version> best;
  for (const std::string_view name : split(offered, ',')) {
    const auto* found = std::ranges::find(version_names, trim(name));
    if (found != version_names.end()) {
      best = std::max(best.value_or(Version::v1_0),
                      static_cast<Version>(found - version_names.begin()));
    }
  }
  if (!best) throw Error(Code::bad_message, "the supported versions are 1.0, 1.1 and 1.2");
  return *best;
}

// How often the client beats, and how often it wants the broker to.
std::pair<Duration, Duration> heart_beats(std::string_view text) {
  const auto parts = split(text, ',');
  const auto period = [&](size_t index) {
    const auto number = parts.size() == 2 ? parse_integer(trim(parts[index])) : std::nullopt;
    if (number && *number >= 0 && *number <= INT32_MAX) return Duration(*number);
    throw Error(Code::bad_message, "heart-beat must be two numbers of milliseconds");
  };
  return {period(0), period(1)};
}

class StompConversation final : public Conversation {
 public:
  StompConversation(Connection& connection, Broker& broker, Users& users)
      : Conversation("stomp", connection, broker), users_(users) {
    parser_.set_limits(most_before_login, most_before_login);
  }

 private:
  Task<> take_input() override {
    for (size_t used = 0; !has_ended(); connection_.consume(used)) {
      receipt_.reset();
      const Frame* frame = parser_.parse(connection_.input(), used);
      if (frame == nullptr) {
        connection_.consume(used);
        break;
      }
      if (const auto receipt = frame->find("receipt")) receipt_ = *receipt;
      co_await handle(*frame);
    }
  }

  void let_go() override {
    transactions_.clear();
    subscriptions_.clear();
  }

  void leave() override { session_.reset(); }

  void refuse_late(const Error& cause) override {
    receipt_.reset();
    refuse(cause);
  }

  void write_error(std::string& out, const Error& cause) const override {
    FrameWriter frame(out, version_, "ERROR");
    frame.header("message", cause.message());
    if (receipt_) frame.header("receipt-id", *receipt_);
    if (!translator_) frame.header("version", "1.0,1.1,1.2");
    frame.end();
  }

  // A later receipt vouches for every earlier frame, so losing a message ends the conversation.
  Task<> handle(const Frame& frame) {
    if (!session_) return connect(frame);
    if (frame.command == "COMMIT") return commit(frame);
    if (frame.command == "SEND") {
      if (!broker_.has_room() && !frame.find("transaction")) return send_later(frame);
      send(frame);
      return {};
    }
    try {
      if (frame.command == "ACK") {
        acknowledge(frame);
      } else if (frame.command == "NACK") {
        return reject(frame);
      } else if (frame.command == "SUBSCRIBE") {
        return start(subscribe(frame));
      } else if (frame.command == "UNSUBSCRIBE") {
        unsubscribe(frame);
      } else if (frame.command == "BEGIN") {
        begin(frame);
      } else if (frame.command == "ABORT") {
        transactions_.erase(find_transaction(frame));
        confirm(0);
      } else if (frame.command == "DISCONNECT") {
        return disconnect();
      } else {
        throw error(Code::bad_message, "'{}' is not a command that a connected client can send",
                    printable(frame.command, 40));
      }
    } catch (const Error& cause) {
      write_error(replies_.after(0), cause);
    }
    return {};
  }

  void confirm(Mark mark) {
    if (receipt_)
      FrameWriter(replies_.after(mark), version_, "RECEIPT").header("receipt-id", *receipt_).end();
  }

  // Even without a receipt, the client hears if the store fails.
  void confirm_send(Mark mark) {
    if (mark != 0 && !receipt_) replies_.after(mark);
    confirm(mark);
  }

  Task<> connect(const Frame& frame) {
    if (frame.command != "CONNECT" && frame.command != "STOMP") {
      throw Error(Code::bad_message, "the first frame must be CONNECT");
    }
    const Version version = negotiate(frame.find("accept-version").value_or("1.0"));
    const auto [theirs, ours] = heart_beats(frame.find("heart-beat").value_or("0,0"));
    const User* user = nullptr;
    if (!users_.empty()) {
      user = co_await users_.log_in(std::string(frame.find("login").value_or("")),
                                    std::string(frame.find("passcode").value_or("")));
    }
    session_.emplace(broker_, user);
    session_->set_client_id(std::string(frame.find("client-id").value_or("")));
    translator_.emplace(*session_);

    FrameWriter(connection_.output(), Version::v1_0, "CONNECTED")
        .header("version", version_names[static_cast<size_t>(version)])
        .header("server", "Caravan")
        .header("session", session_->client_id().empty() ? random_uuid() : session_->client_id())
        .header("heart-beat", fmt::format("{},{}", ours.count(), theirs.count()))
        .end();
    version_ = version;
    parser_.set_version(version);
    parser_.set_limits(Parser::max_headers * Parser::max_line, broker_.options().message_bytes);
    deadline_.cancel();
    if (theirs > 0ms) heartbeat_.expect_every(theirs, [this] { drop("its heart-beats stopped"); });
    if (ours > 0ms) {
      heartbeat_.send_every(ours, [this] {
        if (connection_.unsent() == 0 && !has_ended()) connection_.output() += '\n';
      });
    }
  }

  // Nothing more is read meanwhile, which slows the producer.
  Task<> send_later(const Frame& frame) {
    co_await room();
    send(frame);
  }

  void send(const Frame& frame) {
    Message message = translator_->message(frame);
    if (Transaction* transaction = transaction_of(frame)) {
      transaction->send(std::move(message));
      return confirm(0);
    }
    confirm_send(session_->post(std::move(message)));
  }

  void begin(const Frame& frame) {
    if (transactions_.size() >= most_open)
      throw Error(Code::bad_message, "too many open transactions");
    const std::string_view name = frame.get("transaction");
    if (!transactions_.try_emplace(std::string(name), *session_).second) {
      throw error(Code::bad_message, "transaction '{}' has already begun", printable(name));
    }
    confirm(0);
  }

  Task<> commit(const Frame& frame) {
    const auto transaction = find_transaction(frame);
    if (transaction->second.needs_room() && !broker_.has_room()) co_await room();
    const Mark mark = transaction->second.post();
    transactions_.erase(transaction);
    confirm_send(mark);
  }

  using Transactions = std::map<std::string, Transaction, std::less<>>;
  Transactions::iterator find_transaction(const Frame& frame) {
    const std::string_view name = frame.get("transaction");
    const auto found = transactions_.find(name);
    if (found != transactions_.end()) return found;
    throw error(Code::bad_message, "transaction '{}' has not begun", printable(name));
  }

  Transaction* transaction_of(const Frame& frame) {
    return frame.find("transaction") ? &find_transaction(frame)->second : nullptr;
  }

  Subscription* find_subscription(std::string_view id) {
    const auto found =
        std::ranges::find_if(subscriptions_, [&](auto& one) { return one.second.id == id; });
    return found != subscriptions_.end() ? &found->second : nullptr;
  }

  Subscription& subscribe(const Frame& frame) {
    const auto id = version_ == Version::v1_0 ? frame.find("id") : frame.get("id");
    if (id && find_subscription(*id) != nullptr) {
      throw error(Code::bad_message, "subscription '{}' already exists", printable(*id));
    }
    if (subscriptions_.size() >= most_open)
      throw Error(Code::bad_message, "too many subscriptions");
    const std::string_view ack = frame.find("ack").value_or("auto");
    if (ack != "auto" && ack != "client" && ack != "client-individual") {
      throw Error(Code::bad_message, "ack must be auto, client or client-individual");
    }
    ConsumerOptions options = translator_->consumer_options(frame);

    Subscription& made = subscriptions_[++last_subscription_];
    made.number = last_subscription_;
    made.id = id;
    made.ends_with_client = !options.destination.is_queue() && options.durable_name.empty();
    made.destination = frame.get("destination");
    if (ack != "auto")
      made.ack = ack == "client" ? Subscription::Ack::cumulative : Subscription::Ack::individual;
    options.deliver = [this, &made](const Delivery& delivery) { deliver(made, delivery); };
    options.ready = [this, &made] { return made.flows && is_ready(); };
    if (options.mode == ConsumerOptions::Mode::browse)
      options.caught_up = [this, &made] { end_browse(made); };
    try {
      made.consumer = session_->subscribe(std::move(options));
    } catch (const Error&) {
      subscriptions_.erase(last_subscription_);
      throw;
    }
    return made;
  }

  // The receipt goes before the first message.
  Task<> start(Subscription& subscription) {
    confirm(broker_.has_failed() ? 0 : broker_.mark());
    co_await replies_.flush();
    subscription.flows = true;
    subscription.consumer->resume();
  }

  void unsubscribe(const Frame& frame) {
    const auto id = frame.find("id");
    const std::string durable_name = durable_name_in(frame);
    const bool by_destination = !id && version_ == Version::v1_0;
    const std::string_view wanted =
        !durable_name.empty() && !id ? "" : frame.get(by_destination ? "destination" : "id");
    const size_t count = std::erase_if(subscriptions_, [&](const auto& one) {
      return by_destination ? one.second.destination == wanted : one.second.id == wanted;
    });
    if (!durable_name.empty()) {
      session_->unsubscribe(durable_name);
    } else if (count == 0) {
      throw error(Code::bad_message, "there is no subscription '{}'", printable(wanted));
    }
    confirm(durable_name.empty() ? 0 : broker_.mark());
  }

  bool has_passing_subscription() const override {
    return std::ranges::any_of(subscriptions_,
                               [](const auto& one) { return one.second.ends_with_client; });
  }

  void resume_deliveries() override {
    for (auto& [number, subscription] : subscriptions_) subscription.consumer->resume();
  }

  void deliver(Subscription& subscription, const Delivery& delivery) {
    const bool is_automatic = subscription.ack == Subscription::Ack::automatic;
    head_.clear();
    FrameWriter frame(head_, version_, "MESSAGE");
    if (subscription.id) frame.header("subscription", *subscription.id);
    if (!is_automatic && version_ == Version::v1_2) {
      std::array<char, 48> id{};
      char* end = std::to_chars(id.begin(), id.begin() + 24, subscription.number).ptr;
      *end++ = '-';
      frame.header("ack", {id.data(), std::to_chars(end, id.end(), delivery.tag).ptr});
    }
    const Bytes body = translator_->write_headers(frame, delivery);
    frame.end_head();
    connection_.output() += head_;
    connection_.send(body);
    connection_.output() += '\0';
    note_delivery(head_.size() + body.size());

    if (is_automatic) {
      subscription.consumer->ack(delivery.tag);
      has_acknowledged_ = has_acknowledged_ || delivery.message->persistent;
    } else if (version_ != Version::v1_2) {
      subscription.remember(delivery.message->id, delivery.tag, transactions_.empty());
    }
  }

  void end_browse(Subscription& subscription) {
    subscription.flows = false;
    FrameWriter frame(connection_.output(), version_, "MESSAGE");
    if (subscription.id) frame.header("subscription", *subscription.id);
    frame.header("destination", subscription.destination).header("message-id", "0");
    frame.header("browser", "end").end();
  }

  // The unsettled delivery that ACK or NACK names.
  std::pair<Subscription*, uint64_t> delivery_of(const Frame& frame) {
    const std::string_view id = frame.get(version_ == Version::v1_2 ? "id" : "message-id");
    if (version_ == Version::v1_2) {
      const size_t dash = id.find('-');
      const auto found = subscriptions_.find(parse_integer(id.substr(0, dash)).value_or(0));
      const uint64_t tag = parse_integer(id.substr(dash + 1)).value_or(0);
      if (found != subscriptions_.end() && found->second.is_unsettled(tag))
        return {&found->second, tag};
    } else {
      const auto named = frame.find("subscription");
      for (auto& [number, subscription] : subscriptions_) {
        if (named && subscription.id != named) continue;
        if (const uint64_t tag = subscription.tag_of(id)) return {&subscription, tag};
      }
    }
    throw error(Code::bad_message, "{} names '{}', which is not an unacknowledged message",
                frame.command, printable(id));
  }

  void acknowledge(const Frame& frame) {
    const auto [subscription, tag] = delivery_of(frame);
    Transaction* transaction = transaction_of(frame);
    subscription->acknowledge(tag, transaction);
    has_acknowledged_ = true;
    confirm(transaction != nullptr ? 0 : broker_.mark());
  }

  Task<> reject(const Frame& frame) {
    const auto [subscription, tag] = delivery_of(frame);
    rejecting_ = subscription->consumer->reject(tag, "the consumer sent NACK");
    has_acknowledged_ = true;
    return receipt_ ? confirm_rejection() : Task<>();
  }

  Task<> confirm_rejection() {
    co_await rejecting_;
    confirm(0);
  }

  Task<> disconnect() {
    let_go();
    co_await rejecting_;
    confirm(has_acknowledged_ ? broker_.mark() : 0);
    end();
  }

  Users& users_;
  Parser parser_;
  Version version_ = Version::v1_0;
  std::optional<std::string> receipt_;  // What the frame in hand asks for.
  std::string head_;
  bool has_acknowledged_ = false;

  std::optional<Session> session_;
  std::optional<Translator> translator_;
  std::map<uint64_t, Subscription> subscriptions_;
  uint64_t last_subscription_ = 0;
  Transactions transactions_;

  Task<> rejecting_;  // The last NACK.
};

}  // namespace
}  // namespace stomp

Task<> serve_stomp(Connection& connection, Broker& broker, Users& users) {
  stomp::StompConversation conversation(connection, broker, users);
  co_await conversation.run();
}

}  // namespace caravan::broker
