#pragma once

#include <string>
#include <vector>

#include "clients/cql/channel.h"

namespace caravan::cql {

// A node, as the system tables describe it.
struct NodeInfo {
  std::string id;
  Address address;
  std::string datacenter;
  std::string schema_version;
  std::vector<int64_t> tokens;  // None unless the partitioner is Murmur3.
};

// The cluster as the channel's node sees it, with that node first.
Task<std::vector<NodeInfo>> read_topology(Channel& channel);

}  // namespace caravan::cql
