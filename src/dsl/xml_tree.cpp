#include "dsl/xml_tree.h"

#include <libxml/parser.h>

#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "dsl/route_files.h"

namespace caravan {
namespace {

std::string text_of(const xmlChar* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

Node convert(const xmlNode& element, const std::string& file, int depth) {
  Node node{.name = text_of(element.name),
            .location = {file, static_cast<int>(xmlGetLineNo(&element))},
            .form = Node::Form::element};
  if (depth > max_nesting)
    throw error(Code::bad_config, "the file nests over {} deep", max_nesting).at(node.location);
  for (const xmlAttr* attribute = element.properties; attribute != nullptr;
       attribute = attribute->next) {
    // One with a namespace, such as xsi:schemaLocation, speaks to other tools.
    if (attribute->ns != nullptr) continue;
    node.add(text_of(attribute->name),
             attribute->children != nullptr ? text_of(attribute->children->content) : "");
  }
  // An XPath uses the prefixes that are in scope where it is written, the innermost last.
  for (const xmlNode* scope = &element; node.name == "xpath" && scope->type == XML_ELEMENT_NODE;
       scope = scope->parent) {
    for (const xmlNs* space = scope->nsDef; space != nullptr; space = space->next) {
      if (space->prefix == nullptr) continue;
      Node& declared = *node.children.insert(node.children.begin(), Node{.name = "namespace"});
      declared.add("key", text_of(space->prefix));
      declared.add("value", text_of(space->href));
    }
  }
  for (const xmlNode* child = element.children; child != nullptr; child = child->next) {
    if (child->type == XML_ELEMENT_NODE) node.children.push_back(convert(*child, file, depth + 1));
    if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE)
      node.text += text_of(child->content);
  }
  if (trim(node.text).empty() && (node.text.find('\n') != std::string::npos ||
                                  xmlChildElementCount(const_cast<xmlNode*>(&element)) > 0)) {
    node.text.clear();
  }
  return node;
}

// Spring's ${key} and ${key:default} become Camel's {{key}}.
std::string with_placeholders(std::string text) {
  for (size_t open = 0; (open = text.find("${", open)) != std::string::npos;) {
    const size_t close = text.find('}', open);
    if (close == std::string::npos) break;
    text.replace(close, 1, "}}").replace(open, 2, "{{");
  }
  return text;
}

// The value of a <property> or <constructor-arg>. Another bean is given as "#name".
std::string value_of(const Node& holder, std::vector<Node>& siblings) {
  if (const Node* inner = holder.find("bean")) {
    Node nested = normalize_bean(*inner, siblings);
    std::string name = nested.text_of("name");
    if (name.empty())
      name = nested.find("name")->text =
          fmt::format("({}:{})", inner->location.file, siblings.size());
    siblings.push_back(std::move(nested));
    return "#" + name;
  }
  if (const Node* ref = holder.find("ref"))
    return "#" + ref->text + ref->text_of("bean") + ref->text_of("component-id");
  if (const Node* list = holder.find("list")) {
    std::vector<std::string> items;
    for (const Node& item : list->children) items.push_back(with_placeholders(item.text));
    return join(items, ",");
  }
  return with_placeholders(holder.text_of("value"));
}

}  // namespace

Node parse_xml(const std::string& name, const std::string& text) {
  const std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser(xmlNewParserCtxt(),
                                                                            xmlFreeParserCtxt);
  constexpr int options =
      XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES;
  const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
      xmlCtxtReadMemory(parser.get(), text.data(), static_cast<int>(text.size()), nullptr, nullptr,
                        options),
      xmlFreeDoc);
  if (!document) {
    const xmlError* failure = xmlCtxtGetLastError(parser.get());
    if (failure == nullptr) throw Error(Code::bad_config, "the file is empty").at({name});
    throw error(Code::bad_config, "bad XML: {}", printable(trim(failure->message)))
        .at({name, failure->line, failure->int2});
  }
  if (document->intSubset != nullptr && document->intSubset->children != nullptr) {
    throw Error(Code::bad_config, "a DOCTYPE may not declare entities").at({name, 1});
  }
  return convert(*xmlDocGetRootElement(document.get()), name, 0);
}

Node normalize_bean(const Node& element, std::vector<Node>& siblings) {
  Node bean{.name = "bean", .location = element.location};
  bean.add("name", element.text_of(element.find("id") != nullptr ? "id" : "name"));
  bean.add("type", element.text_of("class") + element.text_of("type"));
  const std::string factory = element.text_of("factory-method") + element.text_of("factoryMethod");
  if (!factory.empty()) bean.add("factoryMethod", factory);

  Node properties{.name = "properties"};
  const auto add = [&](const Node& child) {
    const bool argument =
        child.name == "constructor-arg" || child.name == "argument" || child.name == "constructor";
    if (!argument && child.name != "property") return;
    std::string key = child.text_of("name") + child.text_of("key") + child.text_of("index");
    if (key.empty()) key = std::to_string(properties.children.size());
    properties.children.push_back({key, value_of(child, siblings), child.location});
  };
  for (const Node& child : element.children) {
    add(child);
    if (child.name != "properties" && child.name != "constructors") continue;
    for (const Node& inner : child.children) add(inner);
  }
  bean.children.push_back(std::move(properties));
  return bean;
}

}  // namespace caravan
