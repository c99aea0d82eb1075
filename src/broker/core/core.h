#pragma once

#include <map>
#include <set>

#include "broker/core/chores.h"
#include "broker/core/directory.h"
#include "broker/core/dispatcher.h"
#include "broker/core/ledger.h"
#include "broker/core/reclaimer.h"
#include "broker/core/work.h"

namespace caravan::broker {

// Joins the parts of the broker, and does what concerns several of them.
class Core {
 public:
  Core(std::unique_ptr<store::BlockLog> log, BrokerOptions options);
  Task<> open();
  Task<> close();

  const BrokerOptions& options() const { return options_; }
  Ledger& ledger() { return ledger_; }
  Directory& directory() { return directory_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  Chores& chores() { return chores_; }
  std::set<std::string>& client_ids() { return client_ids_; }

  uint64_t next_id() { return ++last_id_; }
  std::string next_message_id();

  // The message has one destination, which is open. See Ledger::add for `prepaid`.
  void publish(Message&& message, uint64_t sender, bool prepaid);
  // The same, whatever its schedule says.
  void deliver_now(Message&& message, uint64_t sender, bool prepaid);
  void acknowledge(Ref ref);
  void release(Ref ref, bool seen);

  // These throw and change nothing if the store has no room.
  void apply(Work& work);
  void prepare(std::string id, Work& work);
  void resolve(const std::string& id, bool commit, bool consumers_keep);
  // Makes what `work` acknowledged unsettled again, or releases it if its consumer has gone.
  void take_back(const Work& work);
  std::vector<std::string> prepared() const;

 private:
  void recover(Shelf& shelf);
  Task<> follow_log();
  Task<> sweep();

  const BrokerOptions options_;
  const std::string id_prefix_;
  uint64_t last_id_ = 0;
  std::set<std::string> client_ids_;

  Ledger ledger_;
  Reclaimer reclaimer_{ledger_};
  Dispatcher dispatcher_{*this};
  Directory directory_{*this};
  Chores chores_{*this};
  Shelf* schedule_ = nullptr;  // An entry here "expires" when it is due.
  std::map<std::string, std::pair<Shelf*, Work>> prepared_;

  std::vector<Backlog*> targets_;
  std::vector<Shelf*> shelves_;
  Tasks tasks_;
};

}  // namespace caravan::broker
