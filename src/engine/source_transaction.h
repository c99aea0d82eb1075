#pragma once

#include <functional>
#include <vector>

#include "engine/step.h"

namespace caravan {

// The transaction of a source that has them. The `transacted` step makes it strict.
struct SourceTransaction : Unit::Transaction {
  // Sends that joined it happen only if the message succeeds, however long that takes.
  bool strict = false;
  // Called once the commit is safe. If there is none they are only destroyed.
  std::vector<std::function<void()>> after_commit;
};

}  // namespace caravan
