// A template's route is copied for each use, with its parameters filled in. A Kamelet's copy is
// joined to the route that uses it by direct:.

#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "dsl/expansion.h"
#include "io/files.h"
#include "model/uri.h"

namespace caravan {
namespace {

using Values = std::map<std::string, std::string, std::less<>>;

// Only the template's own names are replaced; other placeholders stay.
void fill_in(Node& node, const Values& values) {
  for (size_t close = 0; (close = node.text.find("}}", close)) != std::string::npos;) {
    const size_t open = node.text.rfind("{{", close);
    std::string_view key = open == std::string::npos
                               ? ""
                               : std::string_view(node.text).substr(open + 2, close - open - 2);
    take_prefix(key, "?");
    const auto found = values.find(key.substr(0, key.find(':')));
    if (found != values.end()) node.text.replace(open, close + 2 - open, found->second);
    close = found != values.end() ? open + found->second.size() : close + 2;
  }
  for (Node& child : node.children) fill_in(child, values);
}

class Expander {
 public:
  Expander(std::vector<Node> templates, const Properties& properties, bool stubs_missing,
           Problems& problems)
      : properties_(properties), stubs_missing_(stubs_missing), problems_(problems) {
    for (Node& found : templates) templates_[found.text_of("id")] = std::move(found);
  }

  void expand(Node& document) {
    std::vector<Node> items = std::exchange(document.children, {});
    document_ = &document;
    for (Node& item : items) {
      if (item.name == "templatedRoute") {
        attempt(item, [&] { add_templated(item); });
        continue;
      }
      join_kamelets(item, 0);
      document.children.push_back(std::move(item));
    }
  }

 private:
  void attempt(const Node& node, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& failure) {
      problems_.error(failure.at(node.location));
    }
  }

  void learn(RouteFiles& files) {
    for (const Problem& problem : files.problems.sorted())
      problems_.add(problem.kind, problem.error);
    for (Node& found : take_all(files.documents, "routeTemplate"))
      templates_.emplace(found.text_of("id"), found);
  }

  bool is_known(const std::string& name, const Location& user) {
    for (const char* folder : {".", "kamelets"}) {
      const std::string path = files::join(files::join(files::parent(user.file), folder),
                                           percent_encode(name) + ".kamelet.yaml");
      if (templates_.contains(name) || ::access(path.c_str(), F_OK) != 0) continue;
      RouteFiles beside;
      beside.read(path);
      learn(beside);
    }
    if (!templates_.contains(name)) {
      RouteFiles own;
      own.read_text("(built-in Kamelets).yaml", std::string(built_in_kamelets()));
      learn(own);
    }
    return templates_.contains(name);
  }

  const Node& find(const std::string& name, const Location& user) {
    if (is_known(name, user)) return templates_[name];
    std::vector<std::string> known;
    for (const auto& entry : templates_) known.push_back(entry.first);
    const std::string near = suggest(name, known);
    throw error(Code::bad_config, "there is no Kamelet or route template '{}'", printable(name))
        .hint(near.empty()
                  ? fmt::format("put {}.kamelet.yaml beside the route file, or pass --stub kamelet",
                                printable(name))
                  : near);
  }

  // Adds the template's beans to the document, and gives its route.
  Node instantiate(const std::string& name, Values values, const std::string& id,
                   const Location& user) {
    const Node source = find(name, user);
    std::vector<std::string> declared;
    for (const Node& parameter : source.children) {
      if (parameter.name != "parameters" && parameter.name != "templateParameter") continue;
      const std::string& key = declared.emplace_back(parameter.text_of("name"));
      if (const auto given = properties_.find("camel.kamelet." + name + "." + key))
        values.emplace(key, *given);
      if (const Node* fallback = parameter.find("defaultValue"))
        values.emplace(key, fallback->text);
      if (!values.contains(key) && parameter.text_of("required") != "false") {
        throw error(Code::bad_config, "{} needs the parameter '{}'", printable(name),
                    printable(key));
      }
    }
    for (const auto& entry : values) {
      if (std::ranges::find(declared, entry.first) != declared.end()) continue;
      const std::string near = suggest(entry.first, declared);
      throw error(Code::bad_config, "{} has no parameter '{}'", printable(name),
                  printable(entry.first))
          .hint(near.empty() ? "it has " + join(declared, ", ") : near);
    }
    values.insert({{"routeId", id}, {"templateId", name}});
    const auto is_bean = [](const Node& node) {
      return node.name == "beans" || node.name == "templateBean";
    };
    for (const Node& bean : source.children) {
      if (is_bean(bean)) values[bean.text_of("name")] = id + "-" + bean.text_of("name");
    }
    for (Node bean : source.children) {
      if (!is_bean(bean) || bean.find("name") == nullptr) continue;
      fill_in(bean, values);
      bean.name = "bean";
      bean.find("name")->text = values[bean.text_of("name")];
      document_->children.push_back(std::move(bean));
    }

    if (source.find("route") == nullptr)
      throw error(Code::bad_config, "the template {} has no route", printable(name));
    Node route = *source.find("route");
    std::erase_if(route.children, [](const Node& child) { return child.name == "id"; });
    fill_in(route, values);
    route.add("id", id);
    return route;
  }

  void add_templated(const Node& use) {
    Values values;
    for (const Node& parameter : use.children) {
      if (parameter.name == "parameters" || parameter.name == "parameter")
        values[parameter.text_of("name")] = parameter.text_of("value");
    }
    const std::string name = use.text_of("routeTemplateRef");
    const std::string id = use.find("routeId") != nullptr ? use.text_of("routeId")
                                                          : fmt::format("{}-{}", name, ++count_);
    Node route = instantiate(name, std::move(values), id, use.location);
    join_kamelets(route, 0);
    document_->children.push_back(std::move(route));
  }

  static void point(Node& endpoint, const std::string& uri) {
    std::erase_if(endpoint.children, [](const Node& child) {
      return child.name == "uri" || child.name == "parameters" || child.name == "name";
    });
    endpoint.text = uri;
  }

  // A source's sink is the route that uses it. For any other Kamelet, the sink is where it ends.
  static void connect(Node& node, const std::string& link, bool is_source) {
    for (Node& child : node.children) {
      if (child.name == "from" && uri_of(child) == "kamelet:source") point(child, link);
      if (child.name == "to" && uri_of(child) == "kamelet:sink") {
        child = is_source ? make_step("to", child.location, link)
                          : make_step("pipeline", child.location);
      }
      connect(child, link, is_source);
    }
  }

  void join_kamelet(Node& use, int depth) {
    constexpr int deepest = 10;
    if (depth > deepest) throw Error(Code::bad_config, "Kamelets use each other without end");
    const std::string uri =
        use.name == "kamelet" ? "kamelet:" + use.text + use.text_of("name") : uri_of(use);
    const Node endpoint = parse_uri(uri, use.location, use.find("parameters"));
    Values values;
    for (const Node& option : endpoint.children) values[option.name] = option.text;
    const std::string path = endpoint.text.empty() ? values["templateId"] : endpoint.text;
    values.erase("templateId");
    const std::string name = path.substr(0, path.find('/'));
    const std::string id = name.size() < path.size() ? path.substr(name.size() + 1)
                                                     : fmt::format("{}-{}", name, ++count_);

    const std::string link = fmt::format("direct:kamelet-{}", ++count_);
    const bool is_source = use.name == "from";
    // Should the rest fail, this keeps the fault from being reported a second time.
    if (!is_source) use.name = "to";
    point(use, "stub:kamelet:" + name);
    if (stubs_missing_ && !is_known(name, use.location)) return;
    Node route = instantiate(name, std::move(values), id, use.location);
    point(use, link);
    connect(route, link, is_source);
    if (!is_source && route.find("errorHandler") == nullptr)
      route.add("errorHandler").add("noErrorHandler");
    join_kamelets(route, depth + 1);
    document_->children.push_back(std::move(route));
  }

  void join_kamelets(Node& node, int depth) {
    for (Node& child : node.children) {
      const bool sends = child.name == "from" || child.name == "to" || child.name == "toD" ||
                         child.name == "wireTap";
      const std::string uri = sends ? uri_of(child) : "";
      if (uri == "kamelet" || uri.starts_with("kamelet:") ||
          (child.name == "kamelet" && child.form != Node::Form::setting)) {
        attempt(child, [&] { join_kamelet(child, depth); });
      }
      join_kamelets(child, depth);
    }
  }

  const Properties& properties_;
  bool stubs_missing_;
  Problems& problems_;
  std::map<std::string, Node> templates_;
  Node* document_ = nullptr;
  int count_ = 0;
};

}  // namespace

void expand_templates(std::vector<Node>& documents, const Properties& properties,
                      bool stubs_missing, Problems& problems) {
  Expander expander(take_all(documents, "routeTemplate"), properties, stubs_missing, problems);
  for (Node& document : documents) expander.expand(document);
}

}  // namespace caravan
