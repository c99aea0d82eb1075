#pragma once

#include "flow/turns.h"
#include "store/cassandra/key_value.h"

namespace caravan::store {

// What both kinds of state do before their first use.
class OpensOnce : public CassandraKeyValue {
 public:
  OpensOnce(cql::Session& session, CassandraPlace place)
      : session_(session), place_(std::move(place)), table_(cql::quoted(place_.table)) {}

  Task<> open() final {
    if (is_open_) co_return;
    Turns::Ticket turn(opening_);
    co_await turn;
    if (!is_open_) co_await set_up();
    is_open_ = true;
  }

 protected:
  virtual Task<> set_up() = 0;

  // Opens first, and waits out outages.
  template <class Attempt>
  auto patiently(Attempt attempt) {
    return cql::through_outages(place_.table, [this, attempt]() -> decltype(attempt()) {
      co_await open();
      co_return co_await attempt();
    });
  }

  cql::Session& session_;
  const CassandraPlace place_;
  const std::string table_;  // As an identifier.

 private:
  bool is_open_ = false;
  Turns opening_;
};

}  // namespace caravan::store
