#include "clients/cql/topology.h"

#include "base/text.h"
#include "clients/cql/statement.h"

namespace caravan::cql {
namespace {

Task<Result> select_all(Channel& channel, std::string table) {
  const Options whole{.consistency = Consistency::one, .timestamp = 0, .page_size = INT32_MAX};
  const Statement select("SELECT * FROM system." + table);
  co_return Result((co_await channel.ask(Opcode::query, request_body(select, whole))).body);
}

NodeInfo describe(const Map& row, Address address, bool has_tokens) {
  NodeInfo node{row["host_id"].to_string(), std::move(address), row["data_center"].to_string(),
                row["schema_version"].to_string()};
  if (!has_tokens || !row["tokens"].is_list()) return node;
  for (const Value& token : row["tokens"].to_list()) node.tokens.push_back(token.to_integer());
  return node;
}

}  // namespace

Task<std::vector<NodeInfo>> read_topology(Channel& channel) {
  const Result local = co_await select_all(channel, "local");
  if (local.size() == 0) throw Error(Code::unavailable, channel.address().str() + " is starting");
  const Map self = local.row(0);
  const bool murmur = self["partitioner"].view().ends_with("Murmur3Partitioner");
  // The address that reached it, which behind a port mapping is not the one that it announces.
  std::vector<NodeInfo> nodes{describe(self, channel.address(), murmur)};

  std::optional<Result> peers;
  try {
    peers = co_await select_all(channel, "peers_v2");
  } catch (const Error& refusal) {
    if (refusal.code() != Code::bad_message) throw;  // ScyllaDB and Cassandra 3 lack that table.
  }
  if (!peers) peers = co_await select_all(channel, "peers");

  for (size_t i = 0; i < peers->size(); ++i) {
    const Map peer = peers->row(i);
    Address address{
        peer[peer.find("native_address") ? "native_address" : "rpc_address"].to_string(),
        channel.address().port};
    if (address.host == "0.0.0.0" || address.host == "::") address.host = peer["peer"].to_string();
    if (!peer["native_port"].is_null())
      address.port = static_cast<uint16_t>(peer["native_port"].to_integer());
    NodeInfo node = describe(peer, std::move(address), murmur);
    if (!node.id.empty() && !node.address.host.empty()) nodes.push_back(std::move(node));
  }
  co_return nodes;
}

}  // namespace caravan::cql
