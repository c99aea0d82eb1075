#include "base/random.h"

#include <sys/random.h>

#include <cerrno>
#include <random>

#include "base/error.h"

namespace caravan {

uint64_t random_number() {
  thread_local std::mt19937_64 generator = [] {
    const std::string bytes = random_bytes(32);
    std::seed_seq seed(bytes.begin(), bytes.end());
    return std::mt19937_64(seed);
  }();
  return generator();
}

std::string random_bytes(size_t count) {
  std::string bytes(count, '\0');
  if (getrandom(bytes.data(), count, 0) != static_cast<ssize_t>(count)) {
    throw os_error(errno, "cannot get random bytes");
  }
  return bytes;
}

std::string random_uuid() {
  const uint64_t high = random_number();
  const uint64_t low = random_number();
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xFFFF,
                     high & 0xFFF, 0x8000 | (low >> 50), low & 0xFFFFFFFFFFFF);
}

}  // namespace caravan
