#include "caravan/exchange.h"

#include <fmt/core.h>

#include <atomic>

#include "base/random.h"

namespace caravan {

std::string Exchange::id() const {
  static const std::string process = fmt::format("{:015X}-", random_number() >> 4);
  static std::atomic<uint64_t> last = 0;
  if (progress.serial == 0) progress.serial = ++last;
  return fmt::format("{}{:016X}", process, progress.serial);
}

void Exchange::fail(Error failure) {
  error = std::make_shared<const Error>(std::move(failure));
  progress.exhausted = progress.parked = false;
}

}  // namespace caravan
