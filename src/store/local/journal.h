#pragma once

#include <memory>

#include "store/block_log.h"
#include "store/local/folder.h"

namespace caravan::store {

// The block log on a local disk, in recycled segment files. It creates nothing until it is first
// written. A journal must always be opened with the same `segment_bytes`.
std::unique_ptr<BlockLog> open_journal(std::unique_ptr<Folder> folder,
                                       uint64_t segment_bytes = uint64_t{16} << 20);

}  // namespace caravan::store
