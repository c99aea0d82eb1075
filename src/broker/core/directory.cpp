#include "broker/core/directory.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "broker/core/core.h"
#include "broker/core/subscriber.h"

namespace caravan::broker {
namespace {

using Kind = Definition::Kind;

Error invalid_destination(const Destination& destination, std::string_view problem) {
  return error(Code::bad_message, "{} {}", printable(destination.str()), problem)
      .as("javax.jms.InvalidDestinationException");
}

// The queue Consumer.A.VirtualTopic.B gets what is sent to the topic VirtualTopic.B.
std::string virtual_topic_of(const Destination& queue) {
  static const Destination pattern = Destination::queue("Consumer.*.VirtualTopic.>");
  if (!pattern.covers(queue)) return {};
  return queue.name.substr(queue.name.find('.', queue.name.find('.') + 1) + 1);
}

// The one topic that a backlog hears; empty if it hears none or many.
std::string exact_topic_of(const Definition& definition) {
  const Destination& destination = definition.destination;
  if (definition.kind == Kind::queue) return virtual_topic_of(destination);
  return destination.is_composite() || destination.has_wildcard() ? "" : destination.name;
}

}  // namespace

std::vector<Backlog*>* Directory::audience_for(const Definition& definition) {
  if (const std::string topic = exact_topic_of(definition); !topic.empty())
    return &audiences_[topic];
  return definition.kind == Kind::subscription ? &pattern_audience_ : nullptr;
}

Backlog& Directory::add(Shelf& shelf, Definition definition) {
  auto made = std::make_unique<Backlog>(core_, shelf, definition);
  Backlog& backlog = *backlogs_.emplace(shelf.id, std::move(made)).first->second;
  if (auto* audience = audience_for(definition)) audience->push_back(&backlog);
  const Destination& destination = definition.destination;
  if (backlog.is_queue()) {
    (destination.is_temporary() ? temporary_queues_ : queues_)[destination.name] = &backlog;
    for (const auto& [pattern, subscriber] : queue_patterns_) {
      if (pattern.covers(destination)) subscriber->join(backlog);
    }
  } else if (!definition.name.empty()) {
    durable_[{definition.client_id, definition.name}] = &backlog;
  }
  return backlog;
}

Backlog& Directory::create(Definition definition, bool durable) {
  Ledger& ledger = core_.ledger();
  std::string stored = durable ? definition.encode() : "";
  // A topic's messages are kept only for listeners that exist, so a restart must not forget one.
  const bool listens =
      durable && (definition.kind != Kind::queue || !exact_topic_of(definition).empty());
  if (listens) ledger.log().reserve(stored.size());
  Shelf& shelf = ledger.create(std::move(stored));
  if (listens) ledger.declare(shelf);
  return add(shelf, std::move(definition));
}

void Directory::erase(Backlog& backlog) {
  const Definition& definition = backlog.definition();
  if (auto* audience = audience_for(definition)) {
    std::erase(*audience, &backlog);
    if (audience->empty()) audiences_.erase(exact_topic_of(definition));
  }
  const Destination& destination = definition.destination;
  if (backlog.is_queue()) {
    (destination.is_temporary() ? temporary_queues_ : queues_).erase(destination.name);
  }
  durable_.erase({definition.client_id, definition.name});
  Shelf& shelf = backlog.shelf();
  backlogs_.erase(shelf.id);
  core_.ledger().drop(shelf);
}

Backlog* Directory::find(uint64_t id) const {
  const auto found = backlogs_.find(id);
  return found != backlogs_.end() ? found->second.get() : nullptr;
}

Backlog* Directory::find_queue(const Destination& queue) const {
  const auto& queues = queue.is_temporary() ? temporary_queues_ : queues_;
  const auto found = queues.find(queue.name);
  return found != queues.end() ? found->second : nullptr;
}

void Directory::open(const Destination& destination, bool beyond_limit) {
  if (destination.is_queue() && find_queue(destination) != nullptr) return;
  if (destination.is_temporary()) {
    if (owners_.contains(destination.str())) return;
    throw invalid_destination(destination, "does not exist, or no longer");
  }
  if (destination.has_wildcard()) {
    throw invalid_destination(destination, "has a wildcard, so nothing can be sent to it");
  }
  if (!destination.is_queue()) return;
  if (backlogs_.size() >= core_.options().destinations && !beyond_limit) {
    throw invalid_destination(destination, "would exceed the limit of queues and subscriptions");
  }
  create({Kind::queue, destination}, true);
}

void Directory::route(const Message& message, uint64_t sender, std::vector<Backlog*>& into) const {
  if (message.destination.is_queue()) {
    if (Backlog* queue = find_queue(message.destination)) into.push_back(queue);
    return;
  }
  const auto listens = [&](const Backlog* backlog) { return backlog->listens_to(message, sender); };
  if (const auto exact = audiences_.find(message.destination.name); exact != audiences_.end()) {
    std::ranges::copy_if(exact->second, std::back_inserter(into), listens);
  }
  std::ranges::copy_if(pattern_audience_, std::back_inserter(into), listens);
}

void Directory::join(Subscriber& subscriber, const std::string& client_id) {
  const ConsumerOptions& options = subscriber.options();
  if (backlogs_.size() >= core_.options().destinations && !options.destination.is_queue()) {
    throw invalid_destination(options.destination,
                              "would exceed the limit of queues and subscriptions");
  }
  subscribers_[subscriber.id()] = &subscriber;
  bool has_topic = false;
  for (const Destination& part : options.destination.parts()) {
    if (part.is_temporary()) check_owner(part, subscriber.session());
    if (part.is_queue()) {
      join_queues(subscriber, part);
    } else {
      has_topic = true;
    }
  }
  if (!has_topic) return;
  Definition definition{Kind::subscription,   options.destination, client_id,
                        options.durable_name, options.selector,    options.selector_converts_text,
                        options.no_local};
  subscriber.join(options.durable_name.empty() ? create(std::move(definition), false)
                                               : durable_subscription(std::move(definition)));
}

void Directory::join_queues(Subscriber& subscriber, const Destination& pattern) {
  if (!pattern.has_wildcard() || pattern.is_temporary()) {
    open(pattern);
    return subscriber.join(*find_queue(pattern));
  }
  queue_patterns_.emplace_back(pattern, &subscriber);
  for (const auto& [name, queue] : queues_) {
    if (pattern.covers(queue->definition().destination)) subscriber.join(*queue);
  }
}

Backlog& Directory::durable_subscription(Definition definition) {
  if (Backlog* old = find_durable(definition.client_id, definition.name)) {
    // Coming back over another protocol must not cost the backlog.
    Definition before = old->definition();
    before.selector_converts_text = definition.selector_converts_text;
    if (old->consumers() == 0 && before == definition) return *old;
    core_.ledger().log().reserve(definition.encode().size());
    unsubscribe(definition.client_id, definition.name);
  }
  return create(std::move(definition), true);
}

void Directory::leave(Subscriber& subscriber, std::span<Backlog* const> backlogs) {
  subscribers_.erase(subscriber.id());
  std::erase_if(queue_patterns_,
                [&](const auto& pattern) { return pattern.second == &subscriber; });
  for (Backlog* backlog : backlogs) {
    backlog->detach(subscriber);
    if (!backlog->is_queue() && backlog->definition().name.empty()) erase(*backlog);
  }
}

Subscriber* Directory::find_subscriber(uint64_t id) const {
  const auto found = subscribers_.find(id);
  return found != subscribers_.end() ? found->second : nullptr;
}

Backlog* Directory::find_durable(const std::string& client_id, const std::string& name) const {
  const auto found = durable_.find({client_id, name});
  return found != durable_.end() ? found->second : nullptr;
}

void Directory::unsubscribe(const std::string& client_id, const std::string& name) {
  Backlog* backlog = find_durable(client_id, name);
  if (backlog == nullptr) {
    throw error(Code::bad_message, "there is no durable subscription '{}'", printable(name))
        .as("javax.jms.InvalidDestinationException");
  }
  if (backlog->consumers() > 0) {
    throw error(Code::bad_message, "the durable subscription '{}' is in use", printable(name))
        .as("javax.jms.JMSException");
  }
  erase(*backlog);
}

void Directory::check_owner(const Destination& temporary, uint64_t session) const {
  const auto owner = owners_.find(temporary.str());
  if (owner == owners_.end()) throw invalid_destination(temporary, "does not exist, or no longer");
  if (owner->second != session)
    throw invalid_destination(temporary, "belongs to another connection");
}

void Directory::create_temporary(const Destination& destination, uint64_t session) {
  if (owners_.size() >= core_.options().destinations) {
    throw invalid_destination(destination, "would exceed the limit of temporary destinations");
  }
  if (!owners_.emplace(destination.str(), session).second) return check_owner(destination, session);
  owned_[session].insert(destination.str());
  if (destination.is_queue()) create({Kind::queue, destination}, false);
  for (const auto& [id, watcher] : watchers_) watcher(destination, true);
}

void Directory::remove(const Destination& destination, uint64_t session) {
  if (destination.is_temporary()) check_owner(destination, session);
  Backlog* queue = destination.is_queue() ? find_queue(destination) : nullptr;
  const bool in_use = destination.is_queue() ? queue != nullptr && queue->consumers() > 0
                                             : audiences_.contains(destination.name);
  if (in_use) {
    throw invalid_destination(destination, "still has a consumer").as("javax.jms.JMSException");
  }
  if (destination.is_temporary()) return erase_temporary(destination, session);
  if (queue != nullptr) erase(*queue);
}

void Directory::erase_temporary(const Destination& temporary, uint64_t session) {
  if (temporary.is_queue()) erase(*find_queue(temporary));
  owners_.erase(temporary.str());
  owned_[session].erase(temporary.str());
  for (const auto& [id, watcher] : watchers_) watcher(temporary, false);
}

void Directory::watch_temporaries(uint64_t session, Watcher watcher) {
  watchers_.erase(session);
  if (!watcher) return;
  for (const auto& [name, owner] : owners_) watcher(Destination::parse(name), true);
  watchers_[session] = std::move(watcher);
}

void Directory::end_session(uint64_t session) {
  watchers_.erase(session);
  for (const auto& names = owned_[session]; !names.empty();) {
    erase_temporary(Destination::parse(*names.begin()), session);
  }
  owned_.erase(session);
}

}  // namespace caravan::broker
