// platform-http: and rest:, which serve requests. A request is answered once its message and all
// its copies have finished or are on disk.

#include "base/error.h"
#include "base/log.h"
#include "components/http/http_headers.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/inlet.h"
#include "engine/lane.h"
#include "engine/runtime.h"
#include "io/http/server.h"
#include "model/properties.h"

namespace caravan {
namespace {

constexpr size_t most_requests = 1024;  // In one route at a time.

std::vector<std::string> segments_of(std::string_view path) {
  std::vector<std::string> segments;
  for (const std::string_view part : split(path, '/')) {
    if (!part.empty()) segments.emplace_back(part);
  }
  return segments;
}

bool is_parameter(std::string_view segment) {
  return segment.starts_with('{') && segment.ends_with('}');
}

std::string decode(std::string_view text) {
  const auto decoded = percent_decode(text);
  if (!decoded) throw Error(Code::corrupt, "bad escape");
  return *decoded;
}

void take_form(Map& headers, std::string text, bool trusts) {
  std::ranges::replace(text, '+', ' ');
  for (const std::string_view pair : split(text, '&')) {
    const size_t equals = std::min(pair.find('='), pair.size());
    if (!pair.empty())
      take_header(headers, decode(pair.substr(0, equals)),
                  decode(pair.substr(std::min(equals + 1, pair.size()))), trusts);
  }
}

// One route's place on a server.
struct Place {
  bool covers(const std::vector<std::string>& requested) const {
    if (requested.size() < segments.size() || (!is_prefix && requested.size() > segments.size()))
      return false;
    return std::ranges::equal(segments, std::span(requested).first(segments.size()),
                              [](const std::string& own, const std::string& given) {
                                return own == given || is_parameter(own);
                              });
  }
  bool allows(std::string_view method) const {
    return methods.empty() || std::ranges::any_of(methods, [&](const std::string& own) {
             return equals_ignoring_case(own, method);
           });
  }
  // Exact before prefix, longer before shorter, and written segments before parameters.
  auto rank() const {
    return std::tuple(!is_prefix, segments.size(), -std::ranges::count_if(segments, is_parameter));
  }

  std::vector<std::string> segments;
  std::vector<std::string> methods;
  bool is_prefix = false;
  std::vector<std::string> consumes;
  std::string produces;
  bool hides_errors = true;
  bool trusts_headers = false;
  Inlet* inlet = nullptr;  // While the route takes requests.
};

Exchange to_exchange(const Place& place, http::Request& request,
                     const std::vector<std::string>& segments) {
  Exchange exchange{.body = std::move(request.body), .pattern = Pattern::in_out};
  Map& headers = exchange.headers;
  headers.reserve(12);
  for (const auto& [name, value] : request.headers)
    take_header(headers, name, std::string_view(value), place.trusts_headers);
  const size_t question = request.target.find('?');
  if (question != std::string::npos) {
    take_form(headers, request.target.substr(question + 1), place.trusts_headers);
    headers.set(Bytes::fixed("CamelHttpQuery"), request.target.substr(question + 1));
  }
  std::string rest;
  for (size_t i = 0; i < segments.size(); ++i) {
    if (i >= place.segments.size()) {
      rest += "/" + segments[i];
    } else if (const std::string_view own = place.segments[i]; is_parameter(own)) {
      headers.set(own.substr(1, own.size() - 2), segments[i]);
    }
  }
  headers.set(Bytes::fixed("CamelHttpPath"), std::move(rest));
  headers.set(Bytes::fixed("CamelHttpMethod"), request.method);
  headers.set(Bytes::fixed("CamelHttpUri"), request.target);
  return exchange;
}

// What the client sent, such as its cookies, is not echoed.
http::Reply to_reply(const Place& place, const Exchange& exchange, const Map& arrived) {
  const Value& status = exchange.headers["CamelHttpResponseCode"];
  http::Reply reply{status.is_null() ? exchange.body.is_null() ? 204 : 200
                                     : static_cast<int>(status.to_integer())};
  if (reply.status < 200 || reply.status > 599)
    throw error(Code::bad_message, "{} is no HTTP status", reply.status);
  reply.body = exchange.body;
  give_headers(reply.headers, exchange.headers, arrived);
  if (reply.headers.find("Content-Type") == nullptr && !exchange.body.is_null()) {
    // Without a type a browser would guess, and could take a client's own text for a page.
    const std::string_view given = exchange.headers["Content-Type"].view();
    const bool harmless = given.starts_with("application/json");
    reply.headers.add("Content-Type", !place.produces.empty() ? place.produces
                                      : harmless              ? given
                                                              : "text/plain; charset=utf-8");
  }
  return reply;
}

class Site final : public Service {
 public:
  Site(Runtime& runtime, Address address) : runtime_(runtime), address_(std::move(address)) {}

  void add(const std::shared_ptr<Place>& place) {
    places_.push_back(place);
    std::ranges::sort(places_, std::greater(), &Place::rank);
  }

  Task<> start() override {
    listener_ = listen(address_);
    if (!listener_->is_loopback() && !runtime_.settings().allows_anonymous) {
      throw error(Code::bad_config, "serving HTTP on {} would let anyone in", address_.str())
          .hint("use 127.0.0.1, or pass --allow-anonymous");
    }
    return {};
  }

  void resume() override {
    log::info("http", "listening on http://{}", listener_->address().str());
    server_.emplace(std::move(listener_),
                    [this](http::Request request) { return answer(std::move(request)); });
  }

  Task<> stop() override {
    if (server_) co_await server_->close();
    server_.reset();
    listener_.reset();
  }

 private:
  Task<http::Reply> answer(http::Request request) {
    const Lane::Busy busy;
    try {
      std::vector<std::string> segments =
          segments_of(std::string_view(request.target).substr(0, request.target.find('?')));
      for (std::string& segment : segments) segment = decode(segment);
      int refusal = 404;
      for (const auto& place : places_) {
        if (!place->covers(segments)) continue;
        refusal = 405;
        if (place->allows(request.method))
          co_return co_await run(*place, to_exchange(*place, request, segments));
      }
      co_return http::Reply{refusal};
    } catch (const Error& failure) {
      if (failure.code() != Code::corrupt)
        log::error("http", "cannot reply: {}", failure.describe());
      co_return http::Reply{failure.code() == Code::corrupt ? 400 : 500};
    }
  }

  static Task<http::Reply> run(const Place& place, Exchange exchange) {
    const Map arrived = exchange.headers;
    const std::string_view type = arrived["Content-Type"].view();
    const auto accepts = [&](const std::string& wanted) {
      return wanted == "*/*" || to_lower(type).starts_with(wanted);
    };
    if (!type.empty() && !place.consumes.empty() && std::ranges::none_of(place.consumes, accepts))
      co_return http::Reply{415};
    Inlet* inlet = place.inlet;
    if (inlet == nullptr || !inlet->has_room()) co_return http::Reply{503};

    const auto settled = std::make_shared<Promise<Outcome>>();
    Task<Outcome> outcome = settled->task();
    // The client awaits this, so an outage is its to hear of, whatever the pattern becomes.
    exchange.progress.guarded = true;
    co_await inlet->call(exchange,
                         Ack([settled](Outcome worst, const Error*) { settled->set(worst); }));
    inlet->starved();
    const Outcome worst = co_await outcome;
    if (!exchange.error)
      co_return worst == Outcome::done ? to_reply(place, exchange, arrived) : http::Reply{503};

    log::error(inlet->route(), "a request failed: {}", exchange.error->describe());
    http::Reply reply{exchange.error->code() == Code::unavailable ? 503 : 500};
    reply.headers.add("Content-Type", "text/plain; charset=utf-8");
    if (!place.hides_errors) reply.body = exchange.error->message();
    co_return reply;
  }

  Runtime& runtime_;
  Address address_;
  std::vector<std::shared_ptr<Place>> places_;
  std::unique_ptr<Listener> listener_;
  std::optional<http::Server> server_;
};

struct HttpConsumer final : Consumer {
  Task<> run(Inlet& inlet) override {
    inlet.set_concurrency(most_requests);
    struct Serving {
      ~Serving() { place.inlet = nullptr; }
      Place& place;
    } serving{*place};
    place->inlet = &inlet;
    Signal never;
    co_await never.wait();
  }
  std::shared_ptr<Place> place;
};

template <bool rest>
struct ServingEndpoint final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table
        .add("path", path,
             rest ? "METHOD:PATH[:MORE], where {name} in a path sets a header."
                  : "The path, where {name} sets a header.")
        .required()
        .shorthand();
    table.add("httpMethodRestrict", place->methods, "The methods to serve; by default all.")
        .alias("method");
    table.add("matchOnUriPrefix", place->is_prefix,
              "Serve the paths below too; CamelHttpPath has the rest.");
    table.add("consumes", place->consumes, "The content types to accept.");
    table.add("produces", place->produces, "The reply's content type, unless the route sets one.");
    table.add("muteException", place->hides_errors, "Keep an error's text out of the reply.");
    table.add("host", host,
              "The address to listen on; by default the property camel.server.host, or 127.0.0.1.");
    table.add("port", port, "The port; by default the property camel.server.port, or 8080.");
    table.add("allowSteeringHeaders", place->trusts_headers,
              "Keep headers and parameters such as CamelFileName.");
    table.ignore("useStreaming");
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    if (const size_t colon = path.find(':'); rest && colon != std::string::npos) {
      place->methods = {path.substr(0, colon)};
      path.erase(0, colon);
      std::ranges::replace(path, ':', '/');
    }
    place->segments = segments_of(path);
    if (host.empty()) host = compiler.properties().find("camel.server.host").value_or("127.0.0.1");
    if (port.empty()) port = compiler.properties().find("camel.server.port").value_or("8080");
    const Address address{
        host == "localhost" ? "127.0.0.1" : host,
        port.starts_with("{{") ? uint16_t{0} : Address::parse(":" + port, 0).port};
    compiler
        .shared<Site>(address.str(),
                      [&] { return std::make_shared<Site>(compiler.runtime(), address); })
        ->add(place);
    auto consumer = std::make_shared<HttpConsumer>();
    consumer->place = place;
    return consumer;
  }

  std::shared_ptr<Place> place = std::make_shared<Place>();
  std::string path;
  std::string host;
  std::string port;
};

}  // namespace

void add_platform_http(Catalog& catalog) {
  catalog.components.add<ServingEndpoint<false>>(
      "platform-http", "Serves HTTP requests; the route's result is the reply.");
  catalog.components.add<ServingEndpoint<true>>("rest", "The same, with the method in the URI.");
}

}  // namespace caravan
