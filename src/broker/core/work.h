#pragma once

#include <vector>

#include "broker/core/ledger.h"

namespace caravan::broker {

// The content of a transaction.
struct Work {
  struct Acknowledgement {
    Ref ref;
    uint64_t subscriber = 0;
    uint64_t tag = 0;
  };

  // Leaves out acknowledgements of messages that do not survive a restart.
  std::string encode(Ledger& ledger) const;
  static Work decode(std::string_view stored);

  uint64_t sender = 0;
  std::vector<Message> sends;
  std::vector<Acknowledgement> acks;
  size_t bytes = 0;
};

}  // namespace caravan::broker
