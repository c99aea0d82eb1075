#pragma once

#include <cstdint>
#include <string>

namespace caravan {

// Quick, and not for secrets.
uint64_t random_number();
// From the operating system's secure source.
std::string random_bytes(size_t count);
// A version 4 UUID in its usual text form.
std::string random_uuid();

}  // namespace caravan
