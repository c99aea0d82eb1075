#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/clock.h"
#include "io/connection.h"

namespace caravan::cql {

constexpr uint16_t default_port = 9042;

// How to reach a cluster.
struct Settings {
  std::vector<Address> contact_points;
  std::string keyspace;    // For statements that name none; spelt as the server stores it.
  std::string datacenter;  // Whose nodes are used. By default, that of the first to answer.
  // Turn to other datacenters' nodes when none of its own answers, but never at a LOCAL level.
  bool leaves_datacenter = false;
  std::string username;
  std::string password;
  std::shared_ptr<TlsContext> tls;
  bool compresses = false;  // With LZ4.
  Duration connect_timeout = 10s;
  // A connection that is silent for this long is tested, and must answer within connect_timeout.
  Duration heartbeat = 30s;
};

}  // namespace caravan::cql
