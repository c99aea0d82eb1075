// http: and https:, which send each message as a request.

#include <algorithm>

#include "base/error.h"
#include "components/http/http_headers.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plan.h"
#include "io/http/client.h"
#include "io/http/url.h"

namespace caravan {
namespace {

struct HttpProducer final : Step {
  Task<> process(Exchange& exchange) override {
    http::Request request = compose(exchange);
    const bool repeatable = request.method != "POST" && request.method != "PATCH";
    const std::string shown =
        fmt::format("{}{}", origin, printable(request.target.substr(0, request.target.find('?'))));
    const http::Response response = co_await client->send(std::move(request), repeatable);
    if (fails && !response.ok()) {
      throw error(Code::bad_message, "HTTP operation failed invoking {} with statusCode: {}", shown,
                  response.status)
          .as("org.apache.camel.http.base.HttpOperationFailedException");
    }
    exchange.body = response.body.empty() ? Value() : Value::bytes(response.body);
    exchange.headers.erase("Content-Type");
    take_headers(exchange.headers, response.headers, trusts_headers);
    exchange.headers.set(Bytes::fixed("CamelHttpResponseCode"), response.status);
    exchange.headers.set(Bytes::fixed("CamelHttpResponseText"), response.reason);
  }

  http::Request compose(const Exchange& exchange) const {
    const Map& headers = exchange.headers;
    if (headers["CamelHttpUri"].view().find("://") != std::string_view::npos && !bridges) {
      throw Error(Code::bad_message, "the header CamelHttpUri cannot choose another server")
          .hint("use toD");
    }
    http::Request request{
        .method = to_upper(method.empty() ? headers["CamelHttpMethod"].to_string() : method),
        .target = path};
    if (request.method.empty())
      request.method =
          exchange.body.is_null() || headers.find("CamelHttpQuery") != nullptr ? "GET" : "POST";
    for (const std::string_view part : split(headers["CamelHttpPath"].view(), '/')) {
      if (part == "..") throw Error(Code::bad_message, "CamelHttpPath leaves its place with '..'");
      if (!part.empty())
        request.target.append(request.target.ends_with('/') ? "" : "/")
            .append(percent_encode(part));
    }
    const std::string own = headers["CamelHttpQuery"].to_string();
    if (!own.empty() || !query.empty())
      request.target += "?" + (own.empty() ? query : escape_query(own));
    give_headers(request.headers, headers);
    if (!login.empty()) {
      request.headers.erase("Authorization");
      request.headers.add("Authorization", login);
    }
    if (request.method != "GET" && request.method != "HEAD" && request.method != "DELETE")
      request.body = exchange.body;
    return request;
  }

  // Keeps the query's own structure and escapes, and escapes what could end it.
  static std::string escape_query(std::string_view text) {
    std::string out;
    for (const char c : text)
      out += c > ' ' && c != '#' && c != 0x7F ? std::string(1, c) : percent_encode({&c, 1});
    return out;
  }

  std::shared_ptr<http::Client> client;
  std::string origin;
  std::string path;
  std::string query;
  std::string method;
  std::string login;
  bool fails = true;
  bool bridges = false;
  bool trusts_headers = false;
};

struct HttpEndpoint final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table
        .add("httpUri", address,
             "host[:port][/path]. Options that are not listed here become the query.")
        .required()
        .shorthand();
    table.add("httpMethod", step->method,
              "By default CamelHttpMethod, or else POST with a body and GET without.");
    table.add("throwExceptionOnFailure", step->fails, "Fail the message unless the status is 2xx.");
    table.add("bridgeEndpoint", step->bridges, "Ignore CamelHttpUri.");
    table.add("authUsername", user, "For basic authentication.");
    table.add("authPassword", password, "The same.").secret();
    table.add("connectTimeout", options.connect_timeout, "How long connecting may take.")
        .at_least(1);
    table.add("responseTimeout", options.timeout, "How long a request may take.")
        .at_least(1)
        .alias("socketTimeout")
        .alias("soTimeout");
    table.add("certificatePath", authority,
              "A PEM file of authorities to trust, in place of the system's.");
    table.add("allowSteeringHeaders", step->trusts_headers,
              "Keep headers such as CamelFileName from replies.");
    table.ignore(
        "authMethod authenticationPreemptive connectionsPerRoute maxTotalConnections "
        "connectionRequestTimeout connectionClose disableStreamCache copyHeaders");
    table.needs_java(
        "sslContextParameters httpClientConfigurer httpClient x509HostnameVerifier "
        "headerFilterStrategy cookieHandler httpBinding");
    table.others(query);
  }

  StepPtr producer(Compiler& compiler) override {
    const size_t slash = std::min(address.find('/'), address.size());
    const http::Url url = http::Url::parse(compiler.node().name + "://" + address.substr(0, slash));
    step->origin = url.origin();
    for (const std::string_view part :
         split(std::string_view(address).substr(std::min(slash + 1, address.size())), '/')) {
      step->path += "/" + percent_encode(part);
    }
    if (step->path.empty()) step->path = "/";
    for (const Node* option : query) {
      // Sent as a query, these would only look as if they worked, and give away a secret.
      for (const char* family :
           {"proxy", "oauth2", "authBearer", "okStatus", "followRedirects", "httpClient."}) {
        if (option->name.starts_with(family))
          throw error(Code::bad_config, "http does not support '{}'", printable(option->name));
      }
      step->query.append(step->query.empty() ? "" : "&")
          .append(percent_encode(option->name))
          .append("=")
          .append(percent_encode(option->text));
    }
    if (!user.empty() || !url.user.empty())
      step->login = user.empty() ? http::basic_login(url.user, url.password)
                                 : http::basic_login(user, password);

    options.address = url.address;
    const std::string key =
        fmt::format("{} {} {} {}", step->origin, options.connect_timeout.count(),
                    options.timeout.count(), authority);
    step->client = compiler.shared<http::Client>(key, [&] {
      if (url.secure) options.tls = client_tls({.trusted_file = authority});
      return std::make_shared<http::Client>(options);
    });
    compiler.plan().obstacle = "it awaits a reply";
    return step;
  }

  std::shared_ptr<HttpProducer> step = std::make_shared<HttpProducer>();
  http::ClientOptions options;
  std::string address;
  std::string user;
  std::string password;
  std::string authority;
  Nodes query;
};

}  // namespace

void add_http_component(Catalog& catalog) {
  catalog.components.add<HttpEndpoint>("http", "Sends a request; the reply becomes the message.");
  catalog.components.add<HttpEndpoint>("https", "The same over TLS, verifying the server's name.");
  add_platform_http(catalog);
}

}  // namespace caravan
