#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/http/client.h"

// A client for Elasticsearch 7 to 9 and OpenSearch 2 and 3. Everything here belongs to one loop.
namespace caravan::search {

constexpr uint16_t default_port = 9200;

struct ClientOptions {
  std::vector<Address> nodes;
  std::string path_prefix;  // "/search", for a cluster behind a proxy.
  bool secure = false;
  std::string trusted_file;  // PEM authorities, in place of the system's.
  std::string user;
  std::string password;
  std::string api_key;
  bool gzip = false;
  bool sniffs = false;
  Duration sniff_interval = 5min;
  Duration connect_timeout = 10s;
  Duration timeout = 90s;  // Longer than a server waits for an unavailable shard.
};

struct Request {
  std::string method;
  std::string target;  // See path().
  Value body;          // A map, or JSON as text or bytes.
  bool lines = false;  // The body has one JSON value a line.
  bool repeatable = true;
};

// "/name", with `name` encoded so that it stays one part of the path.
std::string path(std::string_view name);

// "type: reason", for the `error` of a reply or of one of its items.
std::string reason_of(const Value& problem);
// The error for a status other than 2xx. Its code is `unavailable` if the server is overloaded or
// failing, `denied` for a login or right, and otherwise `bad_message`.
Error refusal(int status, std::string_view reason);
Error refusal(const http::Response& response);
// Throws Code::corrupt unless the body is a JSON object.
Value parse(const http::Response& response);

// Spreads requests over a cluster's nodes. Making one connects to nothing.
class Client {
 public:
  explicit Client(ClientOptions options);
  ~Client();

  // Gives the reply, whatever its status. A node that fails is rested, and the request goes to the
  // next if that is safe. Throws as http::Client does, except that a repeatable request's unknown
  // outcome is Code::unavailable.
  Task<http::Response> send(Request request);
  // The body of a 2xx reply. Throws the refusal of any other.
  Task<Value> call(Request request);

  // The first node, for messages.
  std::string name() const { return options_.nodes.front().str(); }

 private:
  struct Node;
  using NodePtr = std::shared_ptr<Node>;
  NodePtr node_at(const Address& address) const;
  std::vector<NodePtr> candidates();
  Task<> sniff();

  ClientOptions options_;
  std::shared_ptr<TlsContext> tls_;
  http::Headers login_;
  std::vector<NodePtr> seeds_;
  std::vector<NodePtr> sniffed_;
  size_t turn_ = 0;
  Clock::time_point next_sniff_;
  Task<> sniffing_;
};

}  // namespace caravan::search
