#include "clients/cql/cluster.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "flow/backoff.h"

namespace caravan::cql {
namespace {

void check_datacenter(const std::string& wanted, const std::vector<NodeInfo>& nodes) {
  std::vector<std::string> known;
  for (const NodeInfo& node : nodes) {
    if (node.datacenter == wanted) return;
    if (std::ranges::find(known, node.datacenter) == known.end()) known.push_back(node.datacenter);
  }
  throw error(Code::bad_config, "the cluster has no datacenter '{}'", printable(wanted))
      .hint("it has " + printable(join(known, ", ")));
}

bool is_local(Consistency level) {
  return level == Consistency::local_one || level == Consistency::local_quorum ||
         level == Consistency::local_serial;
}

}  // namespace

Cluster::Cluster(Settings settings) : settings_(std::move(settings)) {}

bool Cluster::is_connected() const { return std::ranges::any_of(nodes_, &Node::is_up); }

Task<> Cluster::connect() {
  if (!closed_ && !is_connected() && !finder_.pending()) finder_ = find_cluster();
  while (finder_.pending()) co_await progress_.wait();
  if (closed_) throw Error(Code::stopped, "the connection to Cassandra is closed");
  if (!is_connected() && failure_) throw *failure_;
}

void Cluster::close() {
  closed_ = true;
  finder_ = {};
  follower_ = {};
  for (const Node& node : nodes_) {
    if (node.channel) node.channel->close("closed");
  }
  ring_.clear();
  nodes_.clear();
  progress_.wake_all();
}

Task<Cluster::ChannelPtr> Cluster::open(Address address) {
  return Channel::open(std::move(address), settings_, [this](std::string_view) { note_change(); });
}

Task<> Cluster::find_cluster() {
  std::vector<Address> addresses = settings_.contact_points;
  for (const Node& node : nodes_) {
    if (std::ranges::find(addresses, node.info.address) == addresses.end())
      addresses.push_back(node.info.address);
  }
  std::optional<Error> worst;
  for (const Address& address : addresses) {
    try {
      const ChannelPtr channel = co_await open(address);
      update(co_await read_topology(*channel), channel);
      while (std::ranges::any_of(nodes_, &Node::untried) && co_await wait_for(progress_, 1s)) {
      }
      if (!follower_.pending()) follower_ = follow_changes();
      break;
    } catch (const Error& failure) {
      // A refused login says more than a node that is down.
      if (!worst || failure.code() != Code::unavailable) worst = failure;
    }
  }
  failure_ = std::move(worst);
  progress_.wake_all();
}

void Cluster::update(std::vector<NodeInfo> found, const ChannelPtr& source) {
  if (settings_.datacenter.empty()) settings_.datacenter = found[0].datacenter;
  if (nodes_.empty()) check_datacenter(settings_.datacenter, found);
  std::erase_if(nodes_, [&](const Node& node) {
    return std::ranges::find(found, node.info.id, &NodeInfo::id) == found.end();
  });

  ring_.clear();
  for (NodeInfo& info : found) {
    auto node = std::ranges::find(nodes_, info.id, [](const Node& n) { return n.info.id; });
    if (node == nodes_.end()) node = nodes_.emplace(node);
    if (node->is_up()) info.address = node->info.address;
    node->info = info;
    node->is_local = node->info.datacenter == settings_.datacenter;
    if (!node->is_local && !settings_.leaves_datacenter) {
      node->untried = false;
      continue;
    }
    if (&info == found.data() && !node->is_up()) {
      node->keeper = {};
      node->channel = source;
    }
    if (!node->keeper.pending()) node->keeper = keep_connected(*node);
    if (!node->is_local) continue;
    for (const int64_t token : node->info.tokens) ring_.emplace_back(token, &*node);
  }
  std::ranges::sort(ring_);
}

Task<> Cluster::keep_connected(Node& node) {
  Backoff backoff(100ms, 5s);
  for (;;) {
    try {
      if (!node.is_up()) node.channel = co_await open(node.info.address);
      if (backoff.attempts() > 0) {
        log::info("cql", "connected to {}", node.info.address.str());
        note_change();  // Events may have been missed.
      }
      backoff.reset();
    } catch (const Error& failure) {
      if (node.untried) log::warn("cql", "{}", failure.message());
    }
    node.untried = false;
    progress_.wake_all();
    if (node.is_up()) {
      const ChannelPtr channel = node.channel;
      co_await channel->closed();
      log::warn("cql", "lost the connection to {}", channel->failure().message());
    }
    co_await wait_for(change_, backoff.next());
  }
}

void Cluster::note_change() {
  changed_ = true;
  change_.wake_all();
}

Task<> Cluster::follow_changes() {
  for (;;) {
    while (!changed_) co_await change_.wait();
    // Every node reports the same event, and its tables follow a moment later.
    co_await sleep(1s);
    const ChannelPtr channel = choose({.consistency = Consistency::one}, {});
    changed_ = false;
    try {
      if (channel) update(co_await read_topology(*channel), channel);
    } catch (const Error&) {
      changed_ = true;
    }
  }
}

Cluster::ChannelPtr Cluster::choose(const Options& options, std::span<const ChannelPtr> tried) {
  const auto usable = [&](const Node& node) {
    return node.is_up() && std::ranges::find(tried, node.channel) == tried.end();
  };
  if (options.node) {
    for (const Node& node : nodes_) {
      if (node.info.address == *options.node && usable(node)) return node.channel;
    }
    return nullptr;
  }
  // Without a token, successive requests start at points spread over the ring.
  const int64_t token =
      options.token ? *options.token : static_cast<int64_t>(++rotation_ * 0x9e3779b97f4a7c15);
  const size_t first =
      std::ranges::lower_bound(ring_, token, {}, &std::pair<int64_t, Node*>::first) - ring_.begin();
  for (size_t i = 0; i < ring_.size(); ++i) {
    const Node& node = *ring_[(first + i) % ring_.size()].second;
    if (usable(node)) return node.channel;
  }
  const Node* remote = nullptr;
  for (const Node& node : nodes_) {
    if (!usable(node)) continue;
    if (node.is_local) return node.channel;
    remote = &node;
  }
  return remote != nullptr && !is_local(options.consistency) ? remote->channel : nullptr;
}

Task<> Cluster::agree_on_schema(ChannelPtr channel) {
  const auto deadline = Clock::now() + 10s;
  while (nodes_.size() > 1 && Clock::now() < deadline) {
    std::vector<NodeInfo> seen;
    try {
      seen = co_await read_topology(*channel);
    } catch (const Error&) {
      co_return;  // The statement itself succeeded.
    }
    const auto lags = [&](const Node& node) {
      const auto info = std::ranges::find(seen, node.info.id, &NodeInfo::id);
      return node.is_up() && info != seen.end() && info->schema_version != seen[0].schema_version;
    };
    if (std::ranges::none_of(nodes_, lags)) co_return;
    co_await sleep(100ms);
  }
}

std::vector<NodeInfo> Cluster::nodes() const {
  std::vector<NodeInfo> all;
  for (const Node& node : nodes_) all.push_back(node.info);
  return all;
}

}  // namespace caravan::cql
