// Camel's XML DSL, and Spring and Blueprint files that hold a camelContext.

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "dsl/route_files.h"
#include "dsl/xml_tree.h"
#include "io/files.h"
#include "model/uri.h"

namespace caravan {
namespace {

bool among(std::string_view name, std::string_view names) {
  const auto words = split(names, ' ');
  return std::ranges::find(words, name) != words.end();
}

class Collector {
 public:
  Collector(RouteFiles& files, Node& document) : files_(files), items_(document.children) {}

  void collect(Node element, const Node* handler_ref) {
    if (among(element.name,
              "beans blueprint camel camelContext routes routeContext rests restContext "
              "routeTemplates routeTemplateContext templatedRoutes routeConfigurations "
              "routeConfigurationContext")) {
      if (element.name == "camelContext" && element.find("id") != nullptr &&
          !files_.properties.find("camel.main.name")) {
        files_.properties.set("camel.main.name", element.text_of("id"));
      }
      const std::optional<Node> own = element.find("errorHandlerRef") != nullptr
                                          ? std::optional(*element.find("errorHandlerRef"))
                                          : std::nullopt;
      for (Node& child : element.children) {
        if (child.form == Node::Form::element) collect(std::move(child), own ? &*own : handler_ref);
      }
    } else if (element.name == "bean") {
      add_bean(element);
    } else if (among(element.name,
                     "broker sslContextParameters keyStoreParameters cxfEndpoint rsServer")) {
      // Each declares a Java object that only serves a connection.
      Node& bean = items_.emplace_back(Node{.name = "bean", .location = element.location});
      bean.add("name", element.find("id") != nullptr ? element.text_of("id") : element.name);
      bean.add("type", "<" + element.name + ">");
    } else if (element.name == "propertyPlaceholder" || element.name == "property-placeholder") {
      add_properties(element);
    } else if (element.name == "import") {
      const std::string resource = element.text_of("resource");
      std::string_view path = resource;
      take_prefix(path, "classpath:");
      files_.read(files::join(files::parent(element.location.file), path));
    } else if (among(element.name,
                     "routeBuilder package packageScan contextScan component-scan reference "
                     "service")) {
      files_.problems.add(Problem::Kind::needs_java,
                          error(Code::bad_config, "<{}> refers to Java classes", element.name)
                              .at(element.location));
    } else if (!among(element.name, meaningless)) {
      const bool inherits = element.name == "route" && handler_ref != nullptr &&
                            element.find("errorHandlerRef") == nullptr &&
                            element.find("errorHandler") == nullptr;
      if (inherits) element.children.push_back(*handler_ref);
      items_.push_back(std::move(element));
    }
  }

 private:
  // These tune the JVM or Spring, or name what is loaded anyway.
  static constexpr std::string_view meaningless =
      "description jmxAgent streamCaching template consumerTemplate fluentTemplate threadPool "
      "threadPoolProfile globalOptions properties routeContextRef restContextRef "
      "routeTemplateContextRef "
      "routeConfigurationContextRef annotation-config routeController";

  void add_bean(const Node& element) {
    Node bean = normalize_bean(element, items_);
    const std::string type = bean.text_of("type");
    const Node& properties = *bean.find("properties");
    if (type.ends_with("PlaceholderConfigurer") || type.ends_with(".PropertiesComponent")) {
      files_.read_properties(properties.text_of("location") + properties.text_of("locations"),
                             element.location, false);
      return;
    }
    Node& name = *bean.find("name");
    if (name.text.empty()) name.text = fmt::format("({}:{})", element.location.file, items_.size());
    items_.push_back(std::move(bean));
  }

  void add_properties(const Node& element) {
    const bool optional = element.text_of("ignoreMissingLocation") == "true";
    files_.read_properties(element.text_of("location"), element.location, optional);
    for (const Node& child : element.children) {
      if (child.name == "propertiesLocation")
        files_.read_properties(child.text_of("path"), child.location,
                               child.text_of("optional") == "true");
      if (child.name != "default-properties") continue;
      for (const Node& property : child.children) {
        const std::string key = property.text_of("name");
        if (!files_.properties.find(key)) files_.properties.set(key, property.text_of("value"));
      }
    }
  }

  RouteFiles& files_;
  std::vector<Node>& items_;
};

}  // namespace

void read_xml_routes(const std::string& name, const std::string& text, RouteFiles& files) {
  Node document{.name = "routes", .location = {name}};
  Collector(files, document).collect(parse_xml(name, text), nullptr);
  files.documents.push_back(std::move(document));
}

}  // namespace caravan
