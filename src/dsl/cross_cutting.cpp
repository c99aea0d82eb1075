// What is written once and applies to many routes is copied into each of them.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "dsl/expansion.h"
#include "languages/regex.h"

namespace caravan {
namespace {

bool is_interceptor(const Node& node) { return node.name.starts_with("intercept"); }

// The name itself, a prefix ending in '*', or a regular expression.
bool matches(const std::string& pattern, std::string name) {
  if (pattern.empty() || pattern == name || pattern == name.substr(0, name.find('?'))) return true;
  if (pattern.ends_with('*') && name.starts_with(pattern.substr(0, pattern.size() - 1)))
    return true;
  try {
    return Regex(pattern).matches(name);
  } catch (const Error&) {
    return false;
  }
}

const Node* condition_of(const Node& interceptor) {
  const Node* condition = interceptor.find("onWhen");
  return condition != nullptr ? condition : interceptor.find("when");
}

// The interceptor's steps as a branch, which `kind` is "filter" or "when".
Node branch_of(const Node& interceptor, const char* kind, const std::string& uri) {
  Node branch = make_step(kind, interceptor.location);
  const Node* condition = condition_of(interceptor);
  if (condition != nullptr) {
    branch.children = condition->children;
  } else {
    branch.add("constant", "true");
  }
  if (!uri.empty()) {
    Node& set = branch.children.emplace_back(make_step("setProperty", interceptor.location));
    set.add("name", "CamelInterceptedEndpoint");
    // Without its options, which may hold secrets.
    const size_t colon = uri.find(':');
    const std::string path =
        colon == std::string::npos ? "" : uri.substr(colon + 1, uri.find('?') - colon - 1);
    set.add("constant", uri.substr(0, colon) + (path.starts_with("//") ? ":" : "://") + path);
  }
  for (const Node& child : interceptor.children) {
    if (child.form != Node::Form::setting && &child != condition && child.name != "description")
      branch.children.push_back(child);
  }
  return branch;
}

Node intercept_send(const Node& interceptor, Node send) {
  Node choice = make_step("choice", interceptor.location);
  Node taken = branch_of(interceptor, "when", uri_of(send));
  if (interceptor.text_of("skipSendToOriginalEndpoint") != "true") taken.children.push_back(send);
  if (const Node* after = interceptor.find("afterUri"))
    taken.children.push_back(make_step("to", after->location, after->text));
  choice.children.push_back(std::move(taken));
  if (condition_of(interceptor) != nullptr)
    choice.add("otherwise").children.push_back(std::move(send));
  return choice;
}

void intercept_steps(Node& parent, const std::vector<Node>& interceptors) {
  for (Node& child : parent.children) {
    if (child.name == "onException" || child.name == "onCompletion") continue;
    intercept_steps(child, interceptors);
    if (!is_step(child)) continue;
    const Node original = child;
    for (const Node& interceptor : interceptors) {
      if (interceptor.name == "interceptSendToEndpoint" && original.name == "to" &&
          matches(uri_of(interceptor), uri_of(original))) {
        child = intercept_send(interceptor, std::move(child));
      } else if (interceptor.name == "intercept") {
        Node both = make_step("pipeline", child.location);
        both.children = {branch_of(interceptor, "filter", ""), std::move(child)};
        child = std::move(both);
      }
    }
  }
}

// Removes the children that `wanted` picks, and gives them.
template <class Wanted>
std::vector<Node> take(Node& parent, Wanted wanted) {
  std::vector<Node> taken;
  std::ranges::copy_if(parent.children, std::back_inserter(taken), wanted);
  std::erase_if(parent.children, wanted);
  return taken;
}

void apply_configurations(Node& route, const std::vector<Node>& configurations,
                          Problems& problems) {
  const std::vector<Node> chosen =
      take(route, [](const Node& child) { return child.name == "routeConfigurationId"; });
  bool found = false;
  for (const Node& configuration : configurations) {
    const std::string id = configuration.text_of("id");
    const auto selects = [&](std::string_view pattern) {
      return !id.empty() && matches(std::string(trim(pattern)), id);
    };
    if (chosen.empty() ? !id.empty() && id != "*"
                       : std::ranges::none_of(split(chosen.front().text, ','), selects))
      continue;
    found = true;
    for (const Node& item : configuration.children) {
      if (item.name == "id" || item.name == "description" ||
          (item.name == "errorHandler" && route.find(item.name) != nullptr))
        continue;
      // YAML lists each under its name once more.
      const bool nested = item.children.size() == 1 && item.children.front().name == item.name;
      route.children.push_back(nested ? item.children.front() : item);
    }
  }
  if (!found && !chosen.empty()) {
    problems.error(error(Code::bad_config, "there is no route configuration '{}'",
                         printable(chosen.front().text))
                       .at(chosen.front().location));
  }
}

void apply_to(Node& route, const std::vector<Node>& shared) {
  const std::string source = route.find("from") != nullptr ? uri_of(*route.find("from")) : "";
  std::vector<Node> interceptors = take(route, is_interceptor);
  std::vector<Node> completions =
      take(route, [](const Node& child) { return child.name == "onCompletion"; });
  // A file's onCompletion is for whole exchanges, and gives way to a route's own.
  const bool inherits = completions.empty() && !source.starts_with("direct");
  for (const Node& item : shared) {
    if (is_interceptor(item)) interceptors.push_back(item);
    if (!is_interceptor(item) && inherits) completions.push_back(item);
  }
  if (interceptors.empty() && completions.empty()) return;

  intercept_steps(route, interceptors);
  std::vector<Node> steps = take(route, is_step);
  for (auto interceptor = interceptors.rbegin(); interceptor != interceptors.rend();
       ++interceptor) {
    if (interceptor->name == "interceptFrom" && matches(uri_of(*interceptor), source)) {
      steps.insert(steps.begin(), branch_of(*interceptor, "filter", source));
    }
  }
  for (Node& completion : completions) {
    completion.form = Node::Form::step;
    completion.add("around").children = std::exchange(steps, {});
    steps.push_back(std::move(completion));
  }
  std::ranges::move(steps, std::back_inserter(route.children));
}

void check_interceptor(const Node& interceptor, Problems& problems) {
  if (interceptor.name != "intercept" && interceptor.name != "interceptFrom" &&
      interceptor.name != "interceptSendToEndpoint") {
    problems.error(
        error(Code::bad_config, "there is no interceptor '{}'", printable(interceptor.name))
            .at(interceptor.location));
  }
  const std::vector<std::string> known = {
      "id", "description", "uri", "onWhen", "skipSendToOriginalEndpoint", "afterUri"};
  for (const Node& child : interceptor.children) {
    if (child.form != Node::Form::setting || std::ranges::find(known, child.name) != known.end())
      continue;
    problems.error(
        error(Code::bad_config, "{} has no option '{}'", interceptor.name, printable(child.name))
            .hint(suggest(child.name, known))
            .at(child.location));
  }
}

}  // namespace

void expand_cross_cutting(std::vector<Node>& documents, Problems& problems) {
  const std::vector<Node> configurations = take_all(documents, "routeConfiguration");
  for (Node& document : documents) {
    const std::vector<Node> shared = take(document, [](const Node& item) {
      return is_interceptor(item) || item.name == "onCompletion";
    });
    for (const Node& item : shared) {
      if (is_interceptor(item)) check_interceptor(item, problems);
    }
    for (Node& route : document.children) {
      if (route.name != "route") continue;
      apply_configurations(route, configurations, problems);
      apply_to(route, shared);
    }
  }
}

}  // namespace caravan
