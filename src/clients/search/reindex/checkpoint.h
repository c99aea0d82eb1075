#pragma once

#include <set>
#include <string>

#include "caravan/value.h"

namespace caravan::search {

// How far a copy has come. Slice n has the positions from n * width, and the last, number
// `slices`, has all the rest.
struct Checkpoint {
  // Nothing if there is no such file.
  static std::optional<Checkpoint> load(const std::string& path);
  void save(const std::string& path) const;

  std::string ends;  // The identities of the source and the target.
  std::string id_prefix;
  uint64_t slices = 0;
  uint64_t width = 0;
  uint64_t target_had = 0;  // Documents, before the copy began.
  std::set<uint64_t> done;
  uint64_t copied = 0;  // In those slices.
  uint64_t target_mark = 0;
};

// Small JSON files that carry a format version, and are replaced whole or not at all.
// Loading gives null if there is no such file.
Value load_versioned(const std::string& path);
void save_versioned(const std::string& path, Map content);
void rename_durably(const std::string& from, const std::string& to);

}  // namespace caravan::search
