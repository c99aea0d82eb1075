#pragma once

#include <cstdint>

#include "caravan/error.h"

namespace caravan {

// What became of a message and all its copies, from best to worst.
enum class Outcome : uint8_t {
  done,    // Finished, or safely on disk: the source may forget it.
  reject,  // It failed by its own fault: the source dead-letters it, or sets it aside.
  retry,   // Unfinished: the source must deliver it again.
};

}  // namespace caravan
