#pragma once

#include <map>
#include <set>

#include "clients/hazelcast/structures.h"
#include "components/hazelcast/envelope.h"
#include "engine/step.h"

namespace caravan::hazelcast {

// What the endpoints of one cluster share: a client, batched sends, and temporary queues.
class Cluster final : public Service {
 public:
  explicit Cluster(ClientOptions options);
  ~Cluster() override;

  Client& client() { return client_; }
  const ClientOptions& options() const { return options_; }

  // Sends to one destination keep their order and share requests. A full queue makes them wait.
  Task<> send(const Destination& destination, std::string item);
  // It is destroyed at stop or, after a crash, by the next Caravan that uses the cluster.
  Task<Destination> create_temporary_queue();

  // Only a wrong cluster name keeps the routes from starting; an outage is waited out.
  Task<> start() override;
  Task<> stop() override;

 private:
  class Outbox;

  Task<> tend_temporary_queues();
  Task<> sweep();

  ClientOptions options_;
  Client client_;
  Leases leases_{client_, "caravan.leases"};
  std::set<std::string> temporaries_;
  std::map<std::pair<Destination::Kind, std::string>, std::unique_ptr<Outbox>> outboxes_;
  Task<> tender_;
};

}  // namespace caravan::hazelcast
