// The operations that are one request each.

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "clients/search/scan.h"
#include "components/search/search.h"

namespace caravan::search {
namespace {

std::string within_index(const Call& call, std::string_view action) {
  const Bytes index = call.optional_index();
  return (index.empty() ? "" : path(index)).append(action);
}

List as_list(const Value& body) { return body.is_list() ? body.to_list() : List{body}; }

Task<Value> get(Client& client, Call call) {
  std::string target = path(call.index()) + "/_doc" + path(call.id_in_body());
  if (const Bytes routing = call.routing(); !routing.empty())
    target += "?routing=" + percent_encode(routing);
  const http::Response response = co_await client.send({"GET", target});
  // eshttp gives the server's words whatever they are. A missing document is never an error.
  if (!response.ok()) {
    const Error failure = refusal(response);
    const bool is_answer = call.options.is_eshttp()
                               ? failure.code() == Code::bad_message
                               : response.status == 404 && parse(response)["error"].is_null();
    if (!is_answer) throw failure;
  }
  co_return call.options.is_eshttp() ? Value::text(response.body) : parse(response);
}

Task<Value> multi_get(Client& client, Call call) {
  const Value body = call.structured_body();
  List wanted = as_list(body["docs"].is_list()  ? body["docs"]
                        : body["ids"].is_list() ? body["ids"]
                                                : body);
  const Bytes routing = call.routing();
  for (Value& one : wanted.edit()) {
    Map place = one.is_map() ? one.to_map() : Map{{"_id", one.to_string()}};
    if (!routing.empty() && place["routing"].is_null()) place.set("routing", Value::text(routing));
    one = std::move(place);
  }
  if (wanted.empty()) co_return wanted;
  const Value reply =
      co_await client.call({"POST", within_index(call, "/_mget"), Map{{"docs", wanted}}});
  List found = reply["docs"].to_list();
  if (call.options.is_eshttp()) {
    for (Value& one : found.edit()) one = Value::text(one.to_json());
  }
  co_return found;
}

// Camel's components also take a bare query clause.
Map search_request(const Call& call) {
  constexpr std::string_view parts[] = {"query",        "size",    "from",    "sort",     "aggs",
                                        "aggregations", "_source", "suggest", "retriever"};
  Map request = call.exchange.body.is_null() ? Map() : call.structured_body().to_map();
  if (call.options.is_eshttp()) return request;
  const bool is_whole = request.size() != 1 ||
                        std::ranges::find(parts, request.begin()->key.view()) != std::end(parts);
  if (!is_whole) request = Map{{"query", request}};
  const auto page_by = [&](std::string_view header, std::string_view name, int option) {
    const Value& given = call.header(header, name);
    if (!given.is_null() || option >= 0)
      request.set(name, given.is_null() ? option : given.to_integer());
  };
  page_by("Size", "size", call.options.size);
  page_by("From", "from", call.options.from);
  return request;
}

Task<Value> all_hits(Client& client, Call call) {
  const Map request = search_request(call);
  const Value& keep_alive = call.header("ScrollKeepAliveMs", "scrollKeepAliveMs");
  Scan scan(client, {.index = call.index().str(),
                     .request = request,
                     .page_size = static_cast<size_t>(
                         request["size"].is_null() ? 1000 : request["size"].to_integer()),
                     .keep_alive = keep_alive.is_null() ? call.options.keep_alive
                                                        : Duration(keep_alive.to_integer()),
                     .repeats_pages = false});
  List all;
  size_t bytes = 0;
  for (std::vector<Hit> page;
       bytes <= Value::max_in_memory && !(page = co_await scan.next()).empty();) {
    for (const Hit& hit : page) {
      Map entry{{"_index", Value::text(hit.index)}, {"_id", Value::text(hit.id)}};
      if (!hit.routing.empty()) entry.set("_routing", Value::text(hit.routing));
      if (!hit.source.empty()) entry.set("_source", Value::from_json(hit.source));
      bytes += hit.source.size() + 512;
      all.push_back(std::move(entry));
    }
  }
  co_await scan.close();
  if (bytes > Value::max_in_memory) {
    throw error(Code::bad_message, "the hits are over the limit of {} MiB",
                Value::max_in_memory >> 20)
        .hint("read them one at a time, from eshttp: with operation=SCAN_SCROLL");
  }
  co_return all;
}

Task<Value> search(Client& client, Call call) {
  const Value& scrolls = call.header("UseScroll", "useScroll");
  if (!call.options.is_eshttp() &&
      (scrolls.is_null() ? call.options.uses_scroll : scrolls.to_bool()))
    co_return co_await all_hits(client, call);
  const Value reply = co_await client.call(
      {"POST", within_index(call, "/_search?allow_partial_search_results=false"),
       search_request(call)});
  check_shards(reply);
  co_return call.options.is_eshttp() ? reply : reply["hits"];
}

Task<Value> multi_search(Client& client, Call call) {
  std::string lines;
  for (const Value& one : as_list(call.structured_body())) {
    Map request = structured(one).to_map();
    Map heading;
    request.erase("type");
    for (const char* name : {"index", "search_type", "preference", "routing"}) {
      if (const Value* value = request.find(name)) heading.set(name, *value);
      request.erase(name);
    }
    for (const Map& line : {heading, request}) lines.append(Value(line).to_json().view()) += '\n';
  }
  if (lines.empty()) co_return List();
  const Value reply = co_await client.call({"POST", within_index(call, "/_msearch"), lines, true});
  for (const Value& response : reply["responses"].to_list()) check_shards(response);
  co_return reply["responses"];
}

// False if the server has no such thing.
Task<Value> confirm(Client& client, Request request) {
  const http::Response response = co_await client.send(std::move(request));
  if (!response.ok() && response.status != 404) throw refusal(response);
  co_return response.ok();
}

Task<Value> ping(Client& client) {
  try {
    co_return co_await confirm(client, {"HEAD", "/"});
  } catch (const Error&) {
    co_return false;
  }
}

Task<Value> start(Client& client, const Call& call, Operation operation) {
  switch (operation) {
    case Operation::get:
      return get(client, call);
    case Operation::multi_get:
      return multi_get(client, call);
    case Operation::search:
      return search(client, call);
    case Operation::multi_search:
      return multi_search(client, call);
    case Operation::exists:
      return confirm(client, {"HEAD", path(call.index())});
    case Operation::delete_index:
      return confirm(client, {"DELETE", path(call.index())});
    case Operation::ping:
      return ping(client);
    default:
      throw Error(Code::bad_message, "SCAN_SCROLL can be used only in `from`");
  }
}

}  // namespace

Task<> perform_read(Client& client, Call call, Operation operation) {
  try {
    call.exchange.body = co_await start(client, call, operation);
  } catch (const Error& failure) {
    throw as_outage_if_denied(failure);
  }
}

}  // namespace caravan::search
