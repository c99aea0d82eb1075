#include "components/jms/connection_factory.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "components/jms/embedded_broker.h"
#include "components/jms/remote_broker.h"
#include "engine/catalog.h"
#include "model/uri.h"

namespace caravan::jms {
namespace {

using broker::openwire::ClientOptions;

// What tunes Java's client and changes no result. In a URL, a factory's options follow "jms.".
constexpr std::string_view factory_tuning =
    "trustAllPackages trustedPackages useAsyncSend alwaysSyncSend alwaysSessionAsync dispatchAsync "
    "optimizeAcknowledge copyMessageOnSend useCompression watchTopicAdvisories producerWindowSize "
    "closeTimeout sendTimeout connectResponseTimeout nonBlockingRedelivery prefetchPolicy "
    "maxThreadPoolSize statsEnabled clientIDPrefix connectionIDPrefix";
constexpr std::string_view transport_tuning =
    "randomize initialReconnectDelay maxReconnectDelay useExponentialBackOff backup timeout "
    "reconnectDelayExponent maxReconnectAttempts startupMaxReconnectAttempts trackMessages "
    "maxCacheSize warnAfterReconnectAttempts priorityBackup updateURIsSupported wireFormat socket "
    "connectionTimeout soTimeout soWriteTimeout keepAlive tcpNoDelay socketBufferSize ioBufferSize "
    "useInactivityMonitor daemon trace verifyHostName";
constexpr std::string_view pool_tuning =
    "maxConnections maximumActiveSessionPerConnection maximumActive maxSessionsPerConnection "
    "idleTimeout expiryTimeout connectionIdleTimeout blockIfSessionPoolIsFull "
    "createConnectionOnStartup reconnectOnException useAnonymousProducers sessionCacheSize "
    "cacheProducers cacheConsumers";

bool is_listed(std::string_view names, std::string_view option) {
  return std::ranges::count(split(names, ' '), option.substr(0, option.find('.'))) > 0;
}

int number_in(std::string_view name, std::string_view text) {
  const auto number = parse_integer(text);
  if (number && *number >= -1 && *number <= INT32_MAX) return static_cast<int>(*number);
  throw error(Code::bad_config, "'{}' must be a whole number", name);
}

// Applies a factory's setting, by the name that an endpoint or a URL has for it.
bool apply(std::string_view name, const std::string& value, ClientOptions& client,
           Options& options) {
  const auto fill = [&](std::string& target) { target = target.empty() ? value : target; };
  if (name == "username" || name == "userName") {
    fill(client.user);
  } else if (name == "password") {
    fill(client.password);
  } else if (name == "clientId" || name == "clientID") {
    fill(client.client_id);
  } else if (name == "maximumRedeliveries") {
    options.redeliveries = number_in(name, value);
  } else if (name == "redeliveryDelay" || name == "initialRedeliveryDelay") {
    options.redelivery_delay = Duration(number_in(name, value));
  } else {
    return false;
  }
  return true;
}

// Removes the part from `query_at` on. A URL may hold a password, so no message quotes it.
void take_query(std::string_view& url, size_t query_at, ClientOptions& client, Options& options) {
  if (query_at == url.npos) return;
  for (const std::string_view pair : split(url.substr(query_at + 1), '&')) {
    const size_t equals = std::min(pair.find('='), pair.size());
    std::string_view name = pair.substr(0, equals);
    const auto value = percent_decode(pair.substr(std::min(equals + 1, pair.size())));
    take_prefix(name, "nested.");
    const bool is_factorys = take_prefix(name, "jms.");
    take_prefix(name, "redeliveryPolicy.");
    if (name.empty() || is_listed(is_factorys ? factory_tuning : transport_tuning, name)) continue;
    if (!is_factorys || !value || !apply(name, *value, client, options))
      throw error(Code::bad_config, "brokerURL cannot take '{}'",
                  printable(pair.substr(0, equals)));
  }
  url = url.substr(0, query_at);
}

void parse_url(std::string_view url, ClientOptions& client, Options& options) {
  url = trim(url);
  if (take_prefix(url, "failover:")) take_prefix(url, "//");
  if (take_prefix(url, "(")) {
    take_query(url, url.find('?', url.rfind(')')), client, options);
    if (!url.ends_with(')')) throw Error(Code::bad_config, "brokerURL lacks a ')'");
    url.remove_suffix(1);
  }
  for (std::string_view host : split(url, ',')) {
    host = trim(host);
    take_query(host, host.find('?'), client, options);
    const bool uses_tls = take_prefix(host, "ssl://") || take_prefix(host, "nio+ssl://");
    if (host.ends_with('/')) host.remove_suffix(1);
    if (!(uses_tls || take_prefix(host, "tcp://") || take_prefix(host, "nio://")) ||
        host.find_first_of("@/") != host.npos) {
      throw Error(Code::bad_config, "brokerURL must be tcp://HOST:PORT, ssl://HOST:PORT or vm://")
          .hint("several hosts are written failover:(tcp://a:61616,tcp://b:61616)");
    }
    client.hosts.push_back({Address::parse(host, 61616), uses_tls});
  }
  if (client.hosts.empty()) throw Error(Code::bad_config, "brokerURL names no host");
}

// The outside brokers that factories name, and those that endpoints use.
struct KnownUrls {
  std::set<std::string> declared;
  std::set<std::string> used;
};

bool is_embedded(std::string_view url) { return url.empty() || url.starts_with("vm:"); }

// Each of these beans comes down to settings for endpoints.
struct SettingsBean : BeanDefinition {
  void set(Node setting) {
    std::erase_if(made->settings.children,
                  [&](const Node& old) { return old.name == setting.name; });
    made->settings.children.push_back(std::move(setting));
  }
  void set(const char* name, const Node* given) {
    if (given != nullptr) set({name, given->text, given->location, {}, {}, given->unresolved});
  }
  void inherit(Compiler& compiler, const std::string& reference) {
    if (reference.empty()) return;
    if (const auto other = compiler.bean<ComponentSettings>(reference, "a JMS bean")) {
      for (const Node& setting : other->settings.children) set(setting);
    }
  }

  std::shared_ptr<ComponentSettings> made = std::make_shared<ComponentSettings>("jms");
};

struct FactoryBean final : SettingsBean {
  void describe(OptionTable& table) override {
    table.add("brokerURL", url, "As for the endpoint.").alias("brokerUrl").alias("0").secret();
    table.add("userName", user, "Who logs in.").alias("username").alias("user");
    table.add("password", password, "Their password.").secret();
    table.add("clientID", client_id, "For durable subscriptions.");
    table.add("redeliveryPolicy", policy, "A RedeliveryPolicy.");
    table.ignore(factory_tuning);
  }
  std::any build(Compiler& compiler) override {
    inherit(compiler, policy);
    set({"brokerURL", "tcp://localhost:61616", compiler.node().location});
    set("brokerURL", url);
    set("username", user);
    set("password", password);
    set("clientId", client_id);
    const std::string chosen = made->settings.text_of("brokerURL");
    if (!is_embedded(chosen)) compiler.shared<KnownUrls>("")->declared.insert(chosen);
    return made;
  }
  const Node* url = nullptr;
  const Node* user = nullptr;
  const Node* password = nullptr;
  const Node* client_id = nullptr;
  std::string policy;
};

struct RedeliveryBean final : SettingsBean {
  void describe(OptionTable& table) override {
    table.add("maximumRedeliveries", count, "Further attempts before the dead-letter queue.");
    table.add("initialRedeliveryDelay", first_delay,
              "The wait before each, unless the next is set.");
    table.add("redeliveryDelay", delay, "The wait before each.");
  }
  std::any build(Compiler& /*compiler*/) override {
    set("maximumRedeliveries", count);
    set("redeliveryDelay", delay != nullptr ? delay : first_delay);
    return made;
  }
  const Node* count = nullptr;
  const Node* first_delay = nullptr;
  const Node* delay = nullptr;
};

struct WrapperBean final : SettingsBean {
  void describe(OptionTable& table) override {
    table.add("connectionFactory", inner, "The factory that it wraps.")
        .alias("targetConnectionFactory")
        .alias("0")
        .required();
    table.ignore(pool_tuning);
  }
  std::any build(Compiler& compiler) override {
    inherit(compiler, inner);
    return made;
  }
  std::string inner;
};

// Its other properties are checked where an endpoint uses them.
struct ComponentBean final : SettingsBean {
  void describe(OptionTable& table) override {
    table.add("configuration", configuration, "A JmsConfiguration.");
    table.add("connectionFactory", factory, "A connection factory.").alias("0");
    table.others(properties);
  }
  std::any build(Compiler& compiler) override {
    inherit(compiler, configuration);
    inherit(compiler, factory);
    for (const Node* property : properties) set(*property);
    return made;
  }
  std::string configuration;
  std::string factory;
  Nodes properties;
};

}  // namespace

void BrokerChoice::describe(OptionTable& table) {
  table
      .add("brokerURL", url,
           "An outside broker: tcp://HOST:PORT, ssl://HOST:PORT or failover:(URL,URL). vm:// is "
           "the embedded one.")
      .alias("brokerUrl")
      .secret();
  table.add("connectionFactory", factory, "A bean that names the broker.");
  table.add("username", user, "Who logs in to an outside broker.").alias("userName");
  table.add("password", password, "Their password.").secret();
  table.add("trustedCertificates", trusted_file,
            "A PEM file of authorities for ssl://, in place of the system's.");
}

std::shared_ptr<Link> BrokerChoice::link(Compiler& compiler, Options& options) {
  ClientOptions client{{}, user, password, options.feed.client_id, trusted_file};
  // Camel finds a factory that no endpoint names.
  for (const char* usual : {"connectionFactory", "jmsConnectionFactory"}) {
    if (url.empty() && factory.empty() && compiler.any_bean(usual, false).has_value())
      factory = usual;
  }
  if (!factory.empty()) {
    if (const auto bean = compiler.bean<ComponentSettings>(factory, "a connection factory")) {
      url = bean->settings.text_of("brokerURL");
      for (const Node& setting : bean->settings.children)
        apply(setting.name, setting.text, client, options);
    }
  }
  if (!is_embedded(url)) parse_url(url, client, options);
  options.feed.client_id = client.client_id;
  const auto known = compiler.shared<KnownUrls>("");
  known->used.insert(url);
  if (!is_embedded(url)) return find_remote_broker(compiler, client);

  if (url.empty()) {
    compiler.after_load([known] {
      if (std::ranges::includes(known->used, known->declared)) return;
      throw Error(Code::bad_config, "a connection factory is declared, but no endpoint uses it")
          .hint("add connectionFactory=#NAME, or brokerURL=vm://localhost for the embedded broker");
    });
  }
  const auto embedded = EmbeddedBroker::find(compiler);
  embedded->require();
  return embedded;
}

void add_connection_beans(Catalog& catalog) {
  auto& beans = catalog.beans;
  for (const char* name : {"ActiveMQConnectionFactory", "ActiveMQSslConnectionFactory"})
    beans.add<FactoryBean>(name, "Names a broker for jms: endpoints.");
  for (const char* name :
       {"PooledConnectionFactory", "JmsPoolConnectionFactory", "CachingConnectionFactory",
        "SingleConnectionFactory", "JmsTransactionManager"})
    beans.add<WrapperBean>(name, "Stands for its connection factory.");
  for (const char* name :
       {"JmsComponent", "ActiveMQComponent", "JmsConfiguration", "ActiveMQConfiguration"})
    beans.add<ComponentBean>(name, "Defaults for jms: endpoints.");
  beans.add<RedeliveryBean>("RedeliveryPolicy", "How often a JMS message is tried again.");
}

}  // namespace caravan::jms
