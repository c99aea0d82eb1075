#include "cli/activemq_xml.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "dsl/xml_tree.h"
#include "io/files.h"
#include "model/properties.h"
#include "model/uri.h"

namespace caravan {
namespace {

using broker::Destination;
using broker::Right;

// The file has the passwords in clear, so a slow hash would protect nothing.
constexpr int hash_rounds = 1000;

bool is_one_of(std::string_view name, std::string_view names) {
  return std::ranges::count(split(names, ' '), name) > 0;
}

// The elements of this name at any depth, but not those within them.
void collect(const Node& node, std::string_view name, std::vector<const Node*>& found) {
  for (const Node& child : node.children)
    child.name == name ? found.push_back(&child) : collect(child, name, found);
}

std::vector<const Node*> all(const Node& node, std::string_view name) {
  std::vector<const Node*> found;
  collect(node, name, found);
  return found;
}

class Configuration {
 public:
  Configuration(const std::string& path, broker::ServerOptions& server,
                broker::BrokerOptions& options)
      : server_(server), options_(options) {
    const size_t slash = path.rfind('/');
    const std::string folder = slash == path.npos ? "." : path.substr(0, slash);
    properties_.set("activemq.conf", folder);
    properties_.set("activemq.base", folder + "/..");
    properties_.set("activemq.home", folder + "/..");
    properties_.set("activemq.data", folder + "/../data");
  }

  void read(const Node& root) {
    const auto brokers = root.name == "broker" ? std::vector{&root} : all(root, "broker");
    if (brokers.size() != 1)
      throw Error(Code::bad_config, "expected one <broker> element").at(root.location);
    for (const Node& child : root.children) {
      if (&root == brokers[0] || &child == brokers[0] || child.form == Node::Form::setting)
        continue;
      const bool has_properties = child.name == "property-placeholder" ||
                                  child.text_of("class").ends_with("PlaceholderConfigurer");
      has_properties ? read_properties(child) : skip(child);
    }
    for (const Node& part : brokers[0]->children) read_part(part);
    grant_rights();
    if (refusals_ > 0) {
      throw error(Code::bad_config,
                  "{} of its settings for security or durability cannot be honoured", refusals_)
          .at({root.location.file});
    }
  }

 private:
  void skip(const Node& node, std::string_view why = "has no effect here") {
    log::warn("broker", "{}:{}: {} {}", node.location.file, node.location.line, node.name, why);
  }
  void refuse(const Node& node, std::string_view why = "is not supported") {
    log::error("broker", "{}:{}: {} {}", node.location.file, node.location.line, node.name, why);
    ++refusals_;
  }

  // With each ${name} replaced from the properties files or the environment.
  std::string expand(std::string text, const Node& node) const {
    for (size_t at = 0; (at = text.find("${", at)) != text.npos;) {
      const size_t end = text.find('}', at);
      if (end == text.npos) break;
      const std::string key = text.substr(at + 2, end - at - 2);
      auto value = properties_.find(key);
      if (const char* set = std::getenv(key.c_str()); !value && set != nullptr) value = set;
      if (!value)
        throw error(Code::bad_config, "${{{}}} has no value", printable(key)).at(node.location);
      text.replace(at, end + 1 - at, *value);
      at += value->size();
    }
    return text;
  }
  std::string value(const Node& node, std::string_view attribute) const {
    return expand(node.text_of(attribute), node);
  }
  bool flag(const Node& node, std::string_view attribute, bool usual = false) const {
    const std::string text = to_lower(trim(value(node, attribute)));
    if (!text.empty() && text != "true" && text != "false")
      throw error(Code::bad_config, "{} must be true or false", attribute).at(node.location);
    return text.empty() ? usual : text == "true";
  }

  // "100 gb", "64MB" or a number of bytes.
  static uint64_t size_in(const std::string& written, const Node& node) {
    const std::string text = to_lower(trim(written));
    const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const auto number = parse_integer(text.substr(0, digits));
    constexpr std::array<std::string_view, 5> units = {"", "k", "m", "g", "t"};
    std::string_view unit = trim(std::string_view(text).substr(digits));
    if (unit.ends_with('b')) unit.remove_suffix(1);
    const auto power = std::ranges::find(units, unit) - units.begin();
    if (!number || power == units.size() || *number > INT64_MAX >> 10 * power)
      throw error(Code::bad_config, "'{}' is not a size, such as 64 mb", printable(written))
          .at(node.location);
    return *number << 10 * power;
  }

  void read_properties(const Node& bean) {
    auto places = all(bean, "value");
    if (const Node* place = bean.find("location")) places.push_back(place);
    for (const Node* place : places) {
      std::string_view written = trim(place->text);
      if (!take_prefix(written, "file:")) continue;
      const std::string path = expand(std::string(written), *place);
      if (::access(path.c_str(), F_OK) != 0) {
        skip(*place, "names a file that does not exist");
      } else {
        properties_.add_defaults(files::read_configuration(path));
      }
    }
  }

  void read_part(const Node& part) {
    const std::string& name = part.name;
    if (name == "transportConnectors") {
      read_connectors(part);
    } else if (name == "systemUsage") {
      read_limits(part);
    } else if (name == "plugins") {
      for (const Node& plugin : part.children) read_plugin(plugin);
    } else if (name == "destinationPolicy") {
      for (const Node* entry : all(part, "policyEntry")) read_policy(*entry);
      for (const Node* entry : all(part, "ref")) refuse(*entry);
    } else if (name == "persistenceAdapter" && part.form == Node::Form::element) {
      for (const Node& store : part.children) read_store(store);
    } else if (name == "sslContext") {
      server_.tls.certificate_file.empty()
          ? refuse(part, "names a Java key store; give its PEM form with --tls-certificate")
          : skip(part, "is replaced by --tls-certificate");
    } else if (name == "destinations") {
      for (const Node* queue : all(part, "queue")) {
        if (value(*queue, "physicalName").starts_with("Consumer."))
          refuse(*queue, "would miss its virtual topic's messages until it is first used");
      }
      skip(part, "appear on first use instead");
    } else if (name == "destinationInterceptors") {
      read_interceptors(part);
    } else if (is_one_of(name, "populateJMSXUserID useAuthenticatedPrincipalForJMSXUserID")) {
      if (expand(part.text, part) != "false") refuse(part);
    } else if (is_one_of(name,
                         "networkConnectors networkConnectorURIs persistenceFactory "
                         "persistenceAdapter jmsBridgeConnectors messageAuthorizationPolicy")) {
      if (!part.children.empty() || !part.text.empty()) refuse(part);
    } else if (!is_one_of(name, "id brokerName schedulerSupport dataDirectory")) {
      skip(part);
    }
  }

  void read_store(const Node& store) {
    if (!is_one_of(store.name, "kahaDB mKahaDB memoryPersistenceAdapter") || store.find("locker"))
      return refuse(store, "may be shared with other brokers, which a data directory cannot be");
    skip(store, "is replaced by --data-dir; messages that it holds must be drained from ActiveMQ");
  }

  void read_interceptors(const Node& part) {
    for (const Node& interceptor : part.children) {
      const Node* list = interceptor.find("virtualDestinations");
      const auto is_usual = [&](const Node& one) {
        return one.name == "virtualTopic" && value(one, "name") == "VirtualTopic.>" &&
               is_one_of(value(one, "prefix"), " Consumer.*.") && !one.find("postfix");
      };
      if (list == nullptr || !std::ranges::all_of(list->children, is_usual))
        refuse(interceptor, "routes messages in a way that is not supported");
    }
  }

  void read_connectors(const Node& part) {
    const bool is_overridden = !server_.listen.empty();
    if (is_overridden) skip(part, "are replaced by --listen");
    std::optional<uint64_t> largest;
    for (const Node* connector : all(part, "transportConnector")) {
      const Node uri = parse_uri(value(*connector, "uri"), connector->location);
      const auto layers = split(uri.name, '+');
      const bool uses_tls = std::ranges::count(layers, "ssl") > 0;
      if (!is_one_of(layers.at(0), "tcp nio ssl auto stomp")) {
        skip(*connector, "is not opened, as Caravan does not speak " + printable(uri.name));
        continue;
      }
      if (layers[0] == "auto") skip(*connector, "speaks only OpenWire");
      for (const Node& option : uri.children) {
        if (option.name == "wireFormat.maxFrameSize") {
          largest = std::max(largest.value_or(0), size_in(option.text, *connector));
        } else if (option.name.ends_with("needClientAuth")) {
          if (to_lower(option.text) != "false" && server_.tls.trusted_file.empty())
            refuse(option, "needs --tls-client-ca");
        } else {
          option.name.ends_with("enabledProtocols") || option.name.ends_with("CipherSuites")
              ? refuse(option)
              : skip(option);
        }
      }
      const char* scheme =
          layers[0] == "stomp" ? (uses_tls ? "stomp+ssl" : "stomp") : (uses_tls ? "ssl" : "tcp");
      if (!is_overridden) server_.listen.push_back(fmt::format("{}://{}", scheme, uri.text));
    }
    if (server_.listen.empty()) refuse(part, "has none that Caravan can open");
    if (largest) options_.message_bytes = std::clamp<uint64_t>(*largest, 1024, 1 << 30);
  }

  void read_limits(const Node& part) {
    const Node* usage = part.find("systemUsage");
    if (usage == nullptr) return skip(part);
    for (const Node& kind : usage->children) {
      const Node* inner = kind.find(kind.name);
      const bool is_read = inner != nullptr && inner->find("limit") != nullptr &&
                           is_one_of(kind.name, "memoryUsage storeUsage");
      const uint64_t limit = is_read ? size_in(value(*inner, "limit"), *inner) : 0;
      if (limit == 0) {
        skip(kind);
      } else if (kind.name == "memoryUsage") {
        options_.memory_bytes = std::max<uint64_t>(limit, 1 << 20);
      } else {
        options_.disk_bytes = limit;
      }
    }
  }

  std::vector<Destination> patterns_of(const Node& entry) const {
    std::vector<Destination> patterns;
    for (const Destination& named :
         {Destination::queue(value(entry, "queue")), Destination::topic(value(entry, "topic"))}) {
      if (!named.empty()) std::ranges::copy(named.parts(), std::back_inserter(patterns));
    }
    return patterns;
  }

  void read_policy(const Node& entry) {
    auto patterns = patterns_of(entry);
    if (patterns.empty()) patterns = {Destination::queue(">"), Destination::topic(">")};
    for (const Node& setting : entry.children) {
      if (setting.name == "prioritizedMessages") {
        if (!flag(entry, setting.name)) continue;
        options_.prioritized = true;
        if (patterns[0].name != ">") skip(setting, "applies to all destinations");
      } else if (setting.name == "deadLetterStrategy") {
        if (setting.children.size() != 1) refuse(setting);
        for (const Destination& pattern : patterns) {
          for (const Node& strategy : setting.children) read_dead_letters(strategy, pattern);
        }
      } else if (!is_one_of(setting.name, "queue topic")) {
        skip(setting);
      }
    }
  }

  void read_dead_letters(const Node& strategy, const Destination& pattern) {
    broker::DeadLetterRule rule{.pattern = pattern,
                                .queue = options_.dead_letter_queue,
                                .takes_expired = flag(strategy, "processExpired", true),
                                .takes_transient = flag(strategy, "processNonPersistent")};
    if (strategy.name == "individualDeadLetterStrategy") {
      const char* prefix = pattern.is_queue() ? "queuePrefix" : "topicPrefix";
      rule.is_prefix = true;
      rule.queue = strategy.find(prefix) != nullptr ? value(strategy, prefix)
                   : pattern.is_queue()             ? "ActiveMQ.DLQ.Queue."
                                                    : "ActiveMQ.DLQ.Topic.";
    } else if (strategy.name != "sharedDeadLetterStrategy") {
      return skip(strategy, "has no effect here, so dead letters are kept");
    }
    for (const Node* queue : all(strategy, "queue")) rule.queue = value(*queue, "physicalName");
    if (rule.queue.empty()) return refuse(strategy, "names no queue");
    for (const Node& setting : strategy.children) {
      if (!is_one_of(setting.name,
                     "processExpired processNonPersistent queuePrefix topicPrefix "
                     "deadLetterQueue useQueueForQueueMessages"))
        skip(setting);
    }
    options_.dead_letter_rules.push_back(std::move(rule));
  }

  void read_plugin(const Node& plugin) {
    if (plugin.name == "simpleAuthenticationPlugin") {
      if (flag(plugin, "anonymousAccessAllowed")) refuse(plugin, "cannot admit anonymous clients");
      std::ranges::copy(all(plugin, "authenticationUser"), std::back_inserter(users_));
      if (users_.empty()) refuse(plugin, "names no user");
    } else if (plugin.name == "authorizationPlugin" && authorization_ == nullptr) {
      authorization_ = &plugin;
      if (all(plugin, "authorizationMap").size() != 1) refuse(plugin, "needs one authorizationMap");
      for (const char* other : {"tempDestinationAuthorizationEntry", "defaultEntry"}) {
        for (const Node* entry : all(plugin, other)) refuse(*entry);
      }
    } else if (is_one_of(plugin.name,
                         "loggingBrokerPlugin statisticsBrokerPlugin "
                         "timeStampingBrokerPlugin traceBrokerPathPlugin "
                         "runtimeConfigurationPlugin discardingDLQBrokerPlugin")) {
      skip(plugin);
    } else {
      refuse(plugin);
    }
  }

  bool is_member(const Node& user, const Node& entry, std::string_view right) const {
    const std::string own = value(user, "groups");
    const std::string allowed = value(entry, right);
    return std::ranges::any_of(split(allowed, ','), [&](std::string_view group) {
      const auto is_it = [&](std::string_view one) { return trim(one) == trim(group); };
      return trim(group) == "*" || std::ranges::any_of(split(own, ','), is_it);
    });
  }

  void grant_rights() {
    if (authorization_ != nullptr && users_.empty())
      refuse(*authorization_, "needs simpleAuthenticationPlugin");
    for (const Node* node : users_) {
      const std::string password = value(*node, "password");
      if (password.starts_with("ENC(")) refuse(*node, "has an encrypted password");
      broker::User user{value(*node, "username"), broker::hash_password(password, hash_rounds)};
      if (authorization_ != nullptr) {
        grant_by_entries(*node, user);
      } else {
        for (const Right right : {Right::read, Right::write}) {
          user.grants.push_back({right, Destination::queue(">")});
          user.grants.push_back({right, Destination::topic(">")});
        }
      }
      server_.users.push_back(std::move(user));
    }
  }

  void grant_by_entries(const Node& node, broker::User& user) {
    std::vector<Destination> administered;
    for (const Node* entry : all(*authorization_, "authorizationEntry")) {
      for (const Destination& pattern : patterns_of(*entry)) {
        if (is_member(node, *entry, "read")) user.grants.push_back({Right::read, pattern});
        if (is_member(node, *entry, "write")) user.grants.push_back({Right::write, pattern});
        if (is_member(node, *entry, "admin")) administered.push_back(pattern);
      }
    }
    for (const auto& [right, pattern] : user.grants) {
      const auto covers = [&](const Destination& own) { return own.covers(pattern); };
      if (std::ranges::any_of(administered, covers)) continue;
      return refuse(node, fmt::format("{} may use {} but is not its admin; here, whoever may use a "
                                      "destination may create it",
                                      printable(user.name), printable(pattern.str())));
    }
  }

  broker::ServerOptions& server_;
  broker::BrokerOptions& options_;
  Properties properties_;
  std::vector<const Node*> users_;
  const Node* authorization_ = nullptr;
  int refusals_ = 0;
};

}  // namespace

void read_activemq_xml(const std::string& path, broker::ServerOptions& server,
                       broker::BrokerOptions& options) {
  Configuration(path, server, options).read(parse_xml(path, files::read_configuration(path)));
}

}  // namespace caravan
