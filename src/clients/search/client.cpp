#include "clients/search/client.h"

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "flow/backoff.h"

namespace caravan::search {
namespace {

bool holds_data(const Value& node) {
  if (!node["roles"].is_list()) return true;
  return std::ranges::any_of(node["roles"].to_list(),
                             [](const Value& role) { return role.view().starts_with("data"); });
}

// "ip:port" or "name/ip:port". The name is the one that a certificate will have.
Address published_address(std::string_view text) {
  const size_t slash = text.find('/');
  Address address = Address::parse(text.substr(slash + 1), default_port);
  if (slash != std::string_view::npos && slash > 0) address.host = text.substr(0, slash);
  return address;
}

}  // namespace

std::string path(std::string_view name) { return "/" + percent_encode(name); }

std::string reason_of(const Value& problem) {
  if (!problem.is_map()) return printable(problem.to_string(), 500);
  std::string text = fmt::format("{}: {}", printable(problem["type"].view()),
                                 printable(problem["reason"].view(), 500));
  Value cause = problem["caused_by"];
  if (cause.is_null() && problem["root_cause"].is_list())
    problem["root_cause"].items()->next(cause);
  if (cause.is_map() && cause["reason"] != problem["reason"]) text += " (" + reason_of(cause) + ")";
  return text;
}

Error refusal(int status, std::string_view reason) {
  const Code code = status == 401 || status == 403                   ? Code::denied
                    : status == 408 || status == 429 || status > 500 ? Code::unavailable
                                                                     : Code::bad_message;
  return error(code, "status {}: {}", status, reason);
}

Error refusal(const http::Response& response) {
  Value problem = response.body.empty() ? Value(response.reason) : Value::text(response.body);
  try {
    if (const Value stated = parse(response)["error"]; !stated.is_null()) problem = stated;
  } catch (const Error&) {
    // A proxy's own page is quoted as it is.
  }
  return refusal(response.status, reason_of(problem));
}

Value parse(const http::Response& response) {
  try {
    if (Value body = Value::from_json(response.body); body.is_map()) return body;
  } catch (const Error&) {
    // Reported below, as the server's fault and not the message's.
  }
  throw error(Code::corrupt, "the reply is not a JSON object: {}", printable(response.body, 80));
}

struct Client::Node {
  explicit Node(http::ClientOptions options) : http(std::move(options)) {}

  http::Client http;
  Backoff rest{1s, 60s};
  Clock::time_point rests_until;
};

Client::Client(ClientOptions options) : options_(std::move(options)) {
  if (options_.nodes.empty()) throw Error(Code::bad_config, "no server address is given");
  if (options_.secure) tls_ = client_tls({.trusted_file = options_.trusted_file});
  if (!options_.api_key.empty()) {
    // Elasticsearch shows a key both as "id:key" and encoded.
    const bool encoded = options_.api_key.find(':') == std::string::npos;
    login_.add("Authorization",
               "ApiKey " + (encoded ? options_.api_key : to_base64(options_.api_key)));
  } else if (!options_.user.empty()) {
    login_.add("Authorization", http::basic_login(options_.user, options_.password));
  }
  for (const Address& address : options_.nodes) seeds_.push_back(node_at(address));
}

Client::~Client() = default;

Client::NodePtr Client::node_at(const Address& address) const {
  for (const auto* known : {&seeds_, &sniffed_}) {
    for (const NodePtr& node : *known) {
      if (node->http.options().address == address) return node;
    }
  }
  return std::make_shared<Node>(http::ClientOptions{.address = address,
                                                    .tls = tls_,
                                                    .connect_timeout = options_.connect_timeout,
                                                    .timeout = options_.timeout,
                                                    .accepts_gzip = options_.gzip,
                                                    .sends_gzip = options_.gzip});
}

// In the order to try them: in turn, with those that are resting last. The seeds remain as a way
// back when no sniffed address can be reached.
std::vector<Client::NodePtr> Client::candidates() {
  const auto now = Clock::now();
  std::vector<NodePtr> awake;
  std::vector<NodePtr> resting;
  const auto add = [&](const NodePtr& node) {
    (node->rests_until <= now ? awake : resting).push_back(node);
  };
  const std::vector<NodePtr>& usual = sniffed_.empty() ? seeds_ : sniffed_;
  std::ranges::for_each(usual, add);
  if (!awake.empty())
    std::rotate(awake.begin(), awake.begin() + turn_++ % awake.size(), awake.end());
  for (const NodePtr& seed : seeds_) {
    if (std::ranges::find(usual, seed) == usual.end()) add(seed);
  }
  awake.insert(awake.end(), resting.begin(), resting.end());
  return awake;
}

Task<> Client::sniff() {
  try {
    const Value reply = co_await call({"GET", "/_nodes/http"});
    std::vector<NodePtr> found;
    for (const auto& [id, node] : reply["nodes"].to_map()) {
      const Value published = node["http"]["publish_address"];
      if (published.is_text() && holds_data(node))
        found.push_back(node_at(published_address(published.view())));
    }
    sniffed_ = std::move(found);
  } catch (const Error& failure) {
    log::warn("search", "cannot list the nodes of {}: {}", name(), failure.message());
    next_sniff_ = Clock::now() + std::min<Duration>(options_.sniff_interval, 10s);
  }
}

Task<http::Response> Client::send(Request request) {
  if (options_.sniffs && Clock::now() >= next_sniff_ && !sniffing_.pending()) {
    next_sniff_ = Clock::now() + std::max<Duration>(options_.sniff_interval, 1s);
    sniffing_ = sniff();
  }
  http::Request sent{request.method, options_.path_prefix + request.target, login_,
                     request.body.is_map() ? Value::bytes(request.body.to_json()) : request.body};
  sent.headers.add("Accept", "application/json");
  if (!request.body.is_null())
    sent.headers.add("Content-Type", request.lines ? "application/x-ndjson" : "application/json");

  const std::vector<NodePtr> nodes = candidates();
  for (size_t i = 0;; ++i) {
    Node& node = *nodes[i];
    const bool last = i + 1 == nodes.size();
    try {
      http::Response response = co_await node.http.send(sent, request.repeatable);
      if (response.status < 502 || response.status > 504) {
        node.rest.reset();
        node.rests_until = {};
        co_return response;
      }
      node.rests_until = Clock::now() + node.rest.next();
      if (last || !request.repeatable) co_return response;
    } catch (const Error& failure) {
      if (failure.code() == Code::bad_message) throw;
      node.rests_until = Clock::now() + node.rest.next();
      next_sniff_ = std::min(next_sniff_, Clock::now() + 10s);
      const bool unknown = failure.code() == Code::unknown_outcome;
      if (unknown && !request.repeatable) throw;
      if (last)
        throw unknown ? Error(Code::unavailable, failure.message()).as(failure.java_class())
                      : failure;
    }
  }
}

Task<Value> Client::call(Request request) {
  const http::Response response = co_await send(std::move(request));
  if (!response.ok()) throw refusal(response);
  co_return parse(response);
}

}  // namespace caravan::search
