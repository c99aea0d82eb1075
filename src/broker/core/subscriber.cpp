#include "broker/core/subscriber.h"

#include <algorithm>

#include "broker/core/core.h"

namespace caravan::broker {

using Mode = ConsumerOptions::Mode;

Subscriber::Subscriber(Core& core, uint64_t session, ConsumerOptions options)
    : core_(core),
      id_(core.next_id()),
      session_(session),
      options_(std::move(options)),
      selector_(options_.selector, options_.selector_converts_text),
      horizon_(options_.mode == Mode::consume ? UINT64_MAX : core.ledger().next_sequence()),
      resumer_([this] {
        for (Backlog* backlog : backlogs_) backlog->wake();
        note_end();
      }) {
  note_end();
}

Subscriber::~Subscriber() {
  while (!unsettled_.empty()) release(unsettled_.begin()->first, true);
  core_.directory().leave(*this, backlogs_);
}

void Subscriber::join(Backlog& backlog) {
  if (std::ranges::count(backlogs_, &backlog) > 0) return;
  backlogs_.push_back(&backlog);
  backlog.attach(*this);
}

bool Subscriber::wants_more() const {
  return (credit_used_ < options_.prefetch || pulls_ > 0) && (!options_.ready || options_.ready());
}

void Subscriber::receive(uint64_t backlog, Delivery delivery) {
  if (credit_used_++ >= options_.prefetch) --pulls_;
  delivery.tag = ++last_tag_;
  unsettled_.emplace_hint(unsettled_.end(), delivery.tag,
                          Unsettled{{backlog, delivery.sequence}, true});
  try {
    options_.deliver(delivery);
  } catch (const Error& cause) {
    (void)reject(delivery.tag, "it cannot be delivered: " + cause.message());
  }
}

void Subscriber::note_end() {
  if (options_.caught_up) end_reporter_.schedule();
}

void Subscriber::report_end() {
  const auto is_done = [&](const Backlog* backlog) { return backlog->has_nothing_for(*this); };
  if (wants_more() && std::ranges::all_of(backlogs_, is_done)) options_.caught_up();
}

void Subscriber::free_credit(Unsettled& delivery) {
  if (!std::exchange(delivery.uses_credit, false)) return;
  if (credit_used_-- == options_.prefetch) resume();
}

std::optional<Ref> Subscriber::take(uint64_t tag) {
  auto delivery = unsettled_.extract(tag);
  if (!delivery) return std::nullopt;
  free_credit(delivery.mapped());
  if (options_.mode == Mode::browse) return std::nullopt;
  return delivery.mapped().ref;
}

void Subscriber::ack(uint64_t tag) {
  if (const auto ref = take(tag)) core_.acknowledge(*ref);
}

void Subscriber::release(uint64_t tag, bool seen) {
  if (const auto ref = take(tag)) core_.release(*ref, seen);
}

Task<> Subscriber::reject(uint64_t tag, std::string cause) {
  const auto ref = take(tag);
  return ref ? core_.chores().reject(*ref, std::move(cause)) : Task<>();
}

void Subscriber::expire(uint64_t tag) {
  if (const auto ref = take(tag)) core_.chores().expire(*ref);
}

void Subscriber::set_aside(uint64_t tag) {
  if (const auto found = unsettled_.find(tag); found != unsettled_.end())
    free_credit(found->second);
}

uint64_t Subscriber::next_unsettled(uint64_t from) const {
  const auto found = unsettled_.lower_bound(from);
  return found != unsettled_.end() ? found->first : 0;
}

void Subscriber::set_prefetch(size_t count) {
  options_.prefetch = count;
  resume();
}

void Subscriber::pull(size_t count) {
  pulls_ = count;
  resume();
}

}  // namespace caravan::broker
