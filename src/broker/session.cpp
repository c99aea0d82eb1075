#include "broker/session.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "broker/core/core.h"
#include "broker/core/schedule.h"
#include "broker/core/subscriber.h"
#include "broker/users.h"

namespace caravan::broker {
namespace {

void check_name(const Destination& destination) {
  const bool is_empty =
      destination.is_composite() ? destination.parts().empty() : destination.empty();
  if (!is_empty && destination.name.size() <= Destination::max_name) return;
  throw error(Code::bad_message, "a destination needs a name of 1 to {} bytes",
              Destination::max_name)
      .as("javax.jms.InvalidDestinationException");
}

void check_right(const User* user, Right right, const Destination& destination) {
  if (user == nullptr) return;
  for (const Destination& part : destination.parts()) {
    if (user->may(right, part)) continue;
    throw error(Code::denied, "user {} may not {} {}", user->name,
                right == Right::read ? "read from" : "write to", printable(part.str()))
        .as("java.lang.SecurityException");
  }
}

// Adds a copy for each part of a composite destination.
void add_copies(Message message, std::vector<Message>& into) {
  if (!message.destination.is_composite()) return into.push_back(std::move(message));
  for (Destination& part : message.destination.parts()) {
    into.emplace_back(message).destination = std::move(part);
  }
}

}  // namespace

Session::Session(Broker& broker, const User* user)
    : broker_(broker), core_(broker.core()), user_(user), id_(core_.next_id()) {}

Session::~Session() {
  core_.client_ids().erase(client_id_);
  core_.directory().end_session(id_);
}

void Session::set_client_id(std::string id) {
  if (id == client_id_) return;
  if (!id.empty() && !core_.client_ids().insert(id).second) {
    throw error(Code::bad_message, "the client id '{}' is already connected", printable(id))
        .as("javax.jms.InvalidClientIDException");
  }
  core_.client_ids().erase(std::exchange(client_id_, std::move(id)));
}

void Session::check_may_write(const Destination& destination) const {
  check_name(destination);
  check_right(user_, Right::write, destination);
}

void Session::admit(Message& message) {
  check_may_write(message.destination);
  const size_t limit = core_.options().message_bytes;
  // Headers get an allowance of their own.
  if (message.body.size() > limit || message.weight() > limit + (size_t{16} << 20)) {
    throw error(Code::bad_message, "the message is larger than the limit of {} bytes", limit);
  }
  Schedule::of(message);
  if (message.destination.is_composite()) {
    for (const Destination& part : message.destination.parts()) core_.directory().open(part);
  } else {
    core_.directory().open(message.destination);
  }

  if (message.id.empty()) message.id = core_.next_message_id();
  if (message.timestamp == 0) message.timestamp = epoch_milliseconds();
  message.priority = std::min<uint8_t>(message.priority, 9);
  message.body = message.body.compact();
  for (Property& property : message.properties) property.value = property.value.compact();
}

Task<> Session::send(Message message) {
  Mark mark = 0;
  {
    Turns::Ticket turn(sends_);
    co_await turn;
    if (!broker_.has_room()) co_await broker_.room();
    mark = post(std::move(message));
  }
  co_await broker_.sync(mark);
}

Mark Session::post(Message message) {
  admit(message);
  const uint64_t changes = core_.ledger().changes();
  if (message.destination.is_composite()) {
    Work work{id_};
    add_copies(std::move(message), work.sends);
    core_.apply(work);
  } else {
    core_.publish(std::move(message), id_, false);
  }
  return core_.ledger().mark_since(changes);
}

std::unique_ptr<Consumer> Session::subscribe(ConsumerOptions options) {
  check_name(options.destination);
  check_right(user_, Right::read, options.destination);
  if (!options.durable_name.empty() && client_id_.empty()) {
    throw Error(Code::bad_message, "a durable subscription needs a client id");
  }
  if (!options.durable_name.empty() && options.destination.kind != Destination::Kind::topic) {
    throw Error(Code::bad_message, "only a topic can have a durable subscription");
  }
  if (options.mode != ConsumerOptions::Mode::consume &&
      !std::ranges::all_of(options.destination.parts(), &Destination::is_queue)) {
    throw Error(Code::bad_message, "only a queue can be browsed");
  }
  if (!options.durable_name.empty()) check_subscription(options.durable_name);
  auto subscriber = std::make_unique<Subscriber>(core_, id_, std::move(options));
  core_.directory().join(*subscriber, client_id_);
  return subscriber;
}

// Anyone can claim a client id, so replacing or deleting a subscription takes the right to read it.
void Session::check_subscription(const std::string& durable_name) const {
  if (const Backlog* backlog = core_.directory().find_durable(client_id_, durable_name)) {
    check_right(user_, Right::read, backlog->definition().destination);
  }
}

void Session::unsubscribe(const std::string& durable_name) {
  check_subscription(durable_name);
  core_.directory().unsubscribe(client_id_, durable_name);
}

Destination Session::create_temporary(Destination destination) {
  if (destination.empty()) destination.name = core_.next_message_id();
  check_name(destination);
  if (!destination.is_temporary() || destination.is_composite()) {
    throw error(Code::bad_message, "{} is not one temporary destination",
                printable(destination.str()));
  }
  core_.directory().create_temporary(destination, id_);
  return destination;
}

void Session::remove(const Destination& destination) {
  check_right(user_, Right::read, destination);
  check_right(user_, Right::write, destination);
  core_.directory().remove(destination, id_);
}

void Session::watch_temporaries(std::function<void(const Destination&, bool)> watcher) {
  core_.directory().watch_temporaries(id_, std::move(watcher));
}

Transaction::Transaction(Session& session)
    : session_(session), work_(std::make_unique<Work>(session.id_)) {}

Transaction::~Transaction() { rollback(); }

void Transaction::charge(size_t bytes) {
  const size_t limit = session_.core_.options().transaction_bytes;
  if (session_.uncommitted_bytes_ + bytes > limit) {
    throw error(Code::bad_message, "open transactions may hold no more than {} bytes", limit)
        .hint("commit more often");
  }
  session_.uncommitted_bytes_ += bytes;
  work_->bytes += bytes;
}

void Transaction::clear() {
  session_.uncommitted_bytes_ -= std::exchange(work_->bytes, 0);
  work_->sends.clear();
  work_->acks.clear();
}

void Transaction::send(Message message) {
  session_.admit(message);
  const Destination& destination = message.destination;
  charge(message.weight() * (destination.is_composite() ? destination.parts().size() : 1));
  add_copies(std::move(message), work_->sends);
}

void Transaction::ack(Consumer& consumer, uint64_t tag) {
  auto& subscriber = static_cast<Subscriber&>(consumer);
  charge(sizeof(Work::Acknowledgement));
  if (const auto ref = subscriber.take(tag)) work_->acks.push_back({*ref, subscriber.id(), tag});
}

bool Transaction::needs_room() const { return work_->sends.size() > work_->acks.size(); }

Mark Transaction::post() {
  Ledger& ledger = session_.core_.ledger();
  const uint64_t changes = ledger.changes();
  try {
    session_.core_.apply(*work_);
  } catch (const Error&) {
    rollback();
    throw;
  }
  clear();
  return ledger.mark_since(changes);
}

Task<> Transaction::commit() { co_await session_.broker_.sync(post()); }

Task<> Transaction::prepare(std::string id) {
  try {
    session_.core_.prepare(std::move(id), *work_);
  } catch (const Error&) {
    rollback();
    throw;
  }
  clear();
  co_await session_.broker_.sync();
}

void Transaction::rollback() {
  session_.core_.take_back(*work_);
  clear();
}

}  // namespace caravan::broker
