#pragma once

#include <map>
#include <optional>

#include "broker/consumer.h"
#include "broker/core/ledger.h"
#include "broker/selector.h"

namespace caravan::broker {

class Backlog;
class Core;

// The broker's side of a consumer: its credit, and what it has not settled.
class Subscriber final : public Consumer {
 public:
  Subscriber(Core& core, uint64_t session, ConsumerOptions options);
  ~Subscriber() override;

  void ack(uint64_t tag) override;
  void release(uint64_t tag, bool seen) override;
  Task<> reject(uint64_t tag, std::string cause) override;
  void expire(uint64_t tag) override;
  void set_aside(uint64_t tag) override;
  uint64_t next_unsettled(uint64_t from) const override;
  void set_prefetch(size_t count) override;
  void pull(size_t count) override;
  void resume() override { resumer_.schedule(); }

  uint64_t id() const { return id_; }
  uint64_t session() const { return session_; }
  const ConsumerOptions& options() const { return options_; }
  const Selector& selector() const { return selector_; }
  // It gets only messages with lower sequences.
  uint64_t horizon() const { return horizon_; }

  void join(Backlog& backlog);
  bool wants_more() const;
  void receive(uint64_t backlog, Delivery delivery);
  // A backlog has nothing more for it.
  void note_end();

  // Hands a delivery's entry to the caller. A browser has none to give.
  std::optional<Ref> take(uint64_t tag);
  void take_back(uint64_t tag, Ref ref) { unsettled_[tag] = {ref, false}; }

 private:
  struct Unsettled {
    Ref ref;
    bool uses_credit;
  };

  void free_credit(Unsettled& delivery);
  void report_end();

  Core& core_;
  const uint64_t id_;
  const uint64_t session_;
  ConsumerOptions options_;
  const Selector selector_;
  const uint64_t horizon_;

  std::vector<Backlog*> backlogs_;
  std::map<uint64_t, Unsettled> unsettled_;
  uint64_t last_tag_ = 0;
  size_t credit_used_ = 0;
  size_t pulls_ = 0;
  Deferred resumer_;
  Deferred end_reporter_{[this] { report_end(); }};
};

}  // namespace caravan::broker
