#include "broker/openwire/transactions.h"

#include "base/error.h"
#include "broker/openwire/codec.h"

namespace caravan::broker::openwire {
namespace {

using Step = TransactionInfo::Step;

constexpr size_t most_open = 10'000;
constexpr std::string_view xa_ok("\0\0\0\0", 4);
constexpr int xa_rolled_back = 100;
constexpr int xa_unknown_id = -4;

// The client reads an XA code from the end of the text.
Error refusal(TransactionId id, std::string_view text, int xa_code) {
  if (!id.is_xa())
    return error(Code::bad_message, "{}", text).as("javax.jms.TransactionRolledBackException");
  return error(Code::bad_message, "{}. xaErrorCode:{}", text, xa_code)
      .as("javax.transaction.xa.XAException");
}

// A store that has refused says so at once, and Replies waits for one that has not.
void start(Task<> storing) {
  if (!storing.pending()) storing.get();
}

}  // namespace

Transactions::Open& Transactions::find(TransactionId id) {
  const auto found = open_.find(id.encoded);
  if (found != open_.end() && !found->second.is_prepared) return found->second;
  throw refusal(id, "the transaction is not open on this connection", xa_unknown_id);
}

void Transactions::acknowledge(const MessageAck& ack, Subscription* subscription) {
  Open& open = find(ack.transaction);
  auto taken = subscription != nullptr ? subscription->take(ack) : Subscription::Holdings();
  if (taken.empty()) {
    // Committing the rest would do the message's work twice.
    const Error stale(Code::bad_message, "it acknowledges a message that it no longer holds");
    return doom(ack.transaction, stale);
  }
  Subscription::Holdings& acknowledged = open.acknowledged[key_of(ack.consumer)];
  std::vector<uint64_t> tags;
  for (const auto& [sequence, held] : taken) tags.push_back(held.tag);
  acknowledged.merge(taken);
  for (const uint64_t tag : tags) open.work.ack(subscription->consumer(), tag);
}

void Transactions::doom(TransactionId id, const Error& cause) {
  const auto found = open_.find(id.encoded);
  if (found != open_.end() && !found->second.doom) found->second.doom = cause;
}

bool Transactions::needs_room(const TransactionInfo& info) const {
  const auto found = open_.find(info.id.encoded);
  return (info.step == Step::commit || info.step == Step::prepare) && found != open_.end() &&
         found->second.work.needs_room();
}

Mark Transactions::perform(const TransactionInfo& info, Response& response) {
  switch (info.step) {
    case Step::begin:
      if (open_.size() >= most_open) throw Error(Code::bad_message, "too many open transactions");
      open_.try_emplace(std::string(info.id.encoded), session_);
      return 0;
    case Step::commit:
      return conclude(info.id, false);
    case Step::prepare:
      response.type = Type::integer_response;
      response.result = {xa_ok};
      return conclude(info.id, true);
    case Step::commit_prepared:
      resolve(info.id, true);
      return broker_.mark();
    case Step::rollback: {
      const auto found = open_.find(info.id.encoded);
      const bool is_stored = found != open_.end() ? found->second.is_prepared : info.id.is_xa();
      if (is_stored) resolve(info.id, false);
      roll_back(info.id);
      return is_stored ? broker_.mark() : 0;
    }
    case Step::recover:
      response.type = Type::array_response;
      response.result = {list_prepared()};
      return broker_.mark();
    case Step::forget:
    case Step::end:
      return 0;
  }
  throw Error(Code::corrupt, "a transaction has no such step");
}

Mark Transactions::conclude(TransactionId id, bool prepares) {
  Open& open = find(id);
  try {
    if (open.doom) throw *open.doom;
    if (prepares && !id.is_xa()) throw Error(Code::bad_message, "only XA can prepare");
    if (prepares) {
      start(open.work.prepare(std::string(id.encoded)));
      open.is_prepared = true;
      return broker_.mark();
    }
    const Mark mark = open.work.post();
    forget(id);
    return mark;
  } catch (const Error& cause) {
    roll_back(id);
    throw refusal(id, "the transaction was rolled back: " + cause.message(), xa_rolled_back);
  }
}

void Transactions::resolve(TransactionId id, bool commits) {
  try {
    start(broker_.resolve(std::string(id.encoded), commits, open_.contains(id.encoded)));
  } catch (const Error& cause) {
    if (cause.code() != Code::bad_message) throw;
    throw refusal(id, cause.message(), xa_unknown_id);
  }
  if (commits) forget(id);
}

void Transactions::roll_back(TransactionId id) {
  const auto found = open_.find(id.encoded);
  if (found == open_.end()) return;
  for (auto& [key, taken] : found->second.acknowledged) {
    if (const auto holder = subscriptions_.find(key); holder != subscriptions_.end())
      holder->second.put_back(taken);
  }
  open_.erase(found);
}

std::string_view Transactions::list_prepared() {
  std::vector<std::string> ids = broker_.prepared();
  std::erase_if(ids, [](const std::string& id) { return !TransactionId{id}.is_xa(); });
  ids.resize(std::min<size_t>(ids.size(), INT16_MAX));
  listing_.clear();
  Encoder out(listing_);
  out(true, static_cast<int16_t>(ids.size()));
  for (const std::string& id : ids) out(TransactionId{id});
  return listing_;
}

}  // namespace caravan::broker::openwire
