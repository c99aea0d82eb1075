#pragma once

#include "components/jms/link.h"
#include "engine/source_transaction.h"

namespace caravan::jms {

// The transaction of a message from a jms: consumer. Sends to the same broker join it, and commit
// together with its acknowledgement.
struct JoinedSends : SourceTransaction {
  // False if the send must go its own way.
  virtual bool join(const Link& link, broker::Message& message) = 0;
};

}  // namespace caravan::jms
