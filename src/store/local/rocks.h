#pragma once

#include <functional>
#include <memory>
#include <string>

#include "store/key_value.h"

namespace caravan::store {

// Key-value state in the RocksDB database at `path`, which is opened on first use and created on
// the first write. `claim` is called before it is opened, with whether it will be written, and
// says whether there can be anything to open.
std::unique_ptr<KeyValue> open_rocks(std::string path, std::function<bool(bool writing)> claim);

}  // namespace caravan::store
