#pragma once

#include <list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "clients/cql/statement.h"
#include "clients/cql/topology.h"

namespace caravan::cql {

// Keeps a channel to each node in use, as nodes come and go, and chooses among them.
class Cluster {
 public:
  using ChannelPtr = std::shared_ptr<Channel>;

  explicit Cluster(Settings settings);

  bool is_connected() const;
  // Returns once a node answers. Callers that overlap share one attempt, and its failure.
  Task<> connect();
  // Ends every connection, for good.
  void close();

  // An open channel that is not among `tried`; null if there is none. With a token, that is the
  // datacenter's next node on the ring, and the first of those is a replica under any strategy.
  ChannelPtr choose(const Options& options, std::span<const ChannelPtr> tried);
  // Waits, for at most ten seconds, until the nodes that are up have the schema of `channel`'s.
  Task<> agree_on_schema(ChannelPtr channel);

  std::vector<NodeInfo> nodes() const;
  const Settings& settings() const { return settings_; }

 private:
  struct Node {
    bool is_up() const { return channel && channel->is_open(); }

    NodeInfo info;
    bool is_local = false;
    ChannelPtr channel;
    bool untried = true;
    Task<> keeper;
  };

  Task<ChannelPtr> open(Address address);
  Task<> find_cluster();
  void update(std::vector<NodeInfo> found, const ChannelPtr& source);
  Task<> keep_connected(Node& node);
  Task<> follow_changes();
  void note_change();

  Settings settings_;
  bool closed_ = false;
  bool changed_ = false;
  std::optional<Error> failure_;
  size_t rotation_ = 0;
  Signal change_;
  Signal progress_;
  std::list<Node> nodes_;
  std::vector<std::pair<int64_t, Node*>> ring_;  // Of the local nodes.
  Task<> finder_;
  Task<> follower_;
};

}  // namespace caravan::cql
