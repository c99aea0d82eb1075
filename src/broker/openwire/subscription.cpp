#include "broker/openwire/subscription.h"

namespace caravan::broker::openwire {
namespace {

constexpr Duration longest_pull = 24h * 365;

size_t hash_of(const MessageId& id) {
  size_t hash = std::hash<JavaText>{}(id.producer.connection);
  for (const int64_t part : {id.producer.session, id.producer.value, id.sequence})
    hash = (hash ^ static_cast<size_t>(part)) * 0x9E3779B97F4A7C15;
  return hash;
}

}  // namespace

Subscription::Subscription(Session& session, Outlet& outlet, ConsumerInfo info)
    : outlet_(outlet),
      connection_(info.id.connection),
      id_{Type::consumer_id, connection_, info.id.session, info.id.value},
      destination_(info.destination),
      ends_with_client_(!destination_.is_queue() && info.durable_name.empty()),
      browses_(info.browses),
      awaits_end_(browses_),
      consumer_(session.subscribe({
          .destination = std::move(info.destination),
          .mode = browses_ ? ConsumerOptions::Mode::browse : ConsumerOptions::Mode::consume,
          .selector = std::move(info.selector),
          .prefetch = static_cast<size_t>(std::max(info.prefetch, 0)),
          .durable_name = std::move(info.durable_name),
          .exclusive = info.exclusive,
          .no_local = info.no_local,
          .priority = info.priority,
          .deliver = [this](const Delivery& delivery) { deliver(delivery); },
          .ready = outlet.ready,
          .caught_up = [this] { note_end(); },
      })) {}

void Subscription::deliver(const Delivery& delivery) {
  Dispatch dispatch{id_, delivery.message->destination, outlet_.outbound.to_wire(*delivery.message),
                    delivery.redeliveries};
  MessageId& id = dispatch.message->id;
  id.broker_sequence = ++outlet_.last_sequence;
  dispatch.message->redeliveries = delivery.redeliveries;
  outlet_.send(dispatch);
  held_.emplace_hint(held_.end(), id.broker_sequence, Held{delivery.tag, hash_of(id)});
  awaits_end_ = browses_;
  pull_timer_.cancel();
}

void Subscription::note_end() {
  if (!std::exchange(awaits_end_, false)) return;
  consumer_->pull(0);
  Dispatch nothing{id_, destination_};
  outlet_.send(nothing);
}

void Subscription::pull(int64_t timeout) {
  awaits_end_ = browses_ || timeout < 0;
  consumer_->pull(1);
  pull_timer_.cancel();
  if (timeout <= 0) return;
  pull_timer_.start(std::min(Duration(timeout), longest_pull), [this] {
    awaits_end_ = true;
    consumer_->resume();
  });
}

Subscription::Holdings::iterator Subscription::find(const MessageId& id) {
  const auto matches = [hash = hash_of(id)](const auto& one) { return one.second.id_hash == hash; };
  const bool is_ours =
      id.broker_sequence > outlet_.first_sequence && id.broker_sequence <= outlet_.last_sequence;
  if (!is_ours) return std::ranges::find_if(held_, matches);
  const auto found = held_.find(id.broker_sequence);
  return found != held_.end() && matches(*found) ? found : held_.end();
}

void Subscription::set_aside(const MessageId& last) {
  const auto found = find(last);
  if (found == held_.end() || found->first <= set_aside_through_) return;
  for (auto at = held_.upper_bound(set_aside_through_); at != std::next(found); ++at)
    consumer_->set_aside(at->second.tag);
  set_aside_through_ = found->first;
}

Subscription::Holdings Subscription::take(const MessageAck& ack) {
  Holdings taken;
  const auto last = ack.last ? find(*ack.last) : held_.end();
  if (last == held_.end()) return taken;
  auto at = last;
  if (ack.kind != MessageAck::Kind::single && ack.first) {
    const auto first = find(*ack.first);
    const int64_t from = first != held_.end() ? first->first : ack.first->broker_sequence;
    at = held_.lower_bound(std::min(from, last->first));
  } else if (ack.kind == MessageAck::Kind::range) {
    at = held_.begin();
  }
  for (const auto end = std::next(last); at != end;) taken.insert(taken.end(), held_.extract(at++));
  return taken;
}

void Subscription::release(int64_t last_seen) {
  for (const auto& [sequence, held] : std::exchange(held_, {}))
    consumer_->release(held.tag, last_seen == Remove::unknown || sequence <= last_seen);
}

}  // namespace caravan::broker::openwire
