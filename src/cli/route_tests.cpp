#include "cli/route_tests.h"

#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "caravan/caravan.h"
#include "dsl/route_files.h"
#include "io/files.h"
#include "model/option_table.h"

namespace caravan {
namespace {

template <class Describe>
void read(const Node& node, std::string_view what, Describe describe) {
  OptionTable table;
  describe(table);
  Problems problems;
  table.bind(node, {.owner = what}, problems);
  problems.throw_if_fatal();
}

struct Message {
  explicit Message(const Node& node) {
    const Node* given = nullptr;
    read(node, "a message", [&](OptionTable& table) {
      table.add("to", uri, "Where to send it.");
      table.add("body", body, "Its text.").shorthand();
      table.add("headers", given, "Its headers.");
      table.add("fails", failure, "A part of the error that sending it must give.");
    });
    for (const Node& header : given != nullptr ? given->children : std::vector<Node>())
      headers.set(header.name, header.text);
  }

  std::string uri;
  std::optional<std::string> body;
  Map headers;
  std::optional<std::string> failure;
};

struct Expectation {
  explicit Expectation(const Node& node) {
    read(node, "an expectation", [&](OptionTable& table) {
      table.add("endpoint", uri, "Its URI, without options.").required();
      table.add("messages", messages, "All that it must receive, in order.");
    });
  }

  void compare(const std::vector<Exchange>& received, std::vector<std::string>& faults) const {
    for (size_t i = 0; i < std::max(received.size(), messages.size()); ++i) {
      const auto differ = [&](std::string_view what, std::string_view wanted,
                              std::string_view actual) {
        if (wanted != actual)
          faults.push_back(fmt::format("{}, message {}, {}:\n  - {}\n  + {}", uri, i + 1, what,
                                       printable(wanted, 2000), printable(actual, 2000)));
      };
      const std::string body = i < received.size() ? received[i].body.to_string() : "(no message)";
      if (i >= messages.size()) {
        differ("body", "(no message)", body);
        continue;
      }
      const Message wanted(*messages[i]);
      if (wanted.body || i >= received.size()) differ("body", wanted.body.value_or("(any)"), body);
      for (const auto& [name, value] : i < received.size() ? wanted.headers : Map()) {
        const Value* actual = received[i].headers.find(name);
        differ("header " + name.str(), value.view(),
               actual != nullptr ? actual->to_string() : "(not set)");
      }
    }
  }

  std::string uri;
  Nodes messages;
};

struct Suite {
  std::vector<std::string> routes;
  Settings settings{.stubs = {"all"}};
  Nodes tests;
};

void send(const ProducerTemplate& producer, const Message& message,
          std::vector<std::string>& faults) {
  std::optional<std::string> failure;
  try {
    producer.send(message.uri, message.body ? Value(*message.body) : Value(), message.headers);
  } catch (const Error& caught) {
    failure = caught.describe();
  }
  const bool as_wanted =
      failure ? message.failure && failure->find(*message.failure) != std::string::npos
              : !message.failure;
  if (!as_wanted)
    faults.push_back(fmt::format("sending to {}:\n  - {}\n  + {}", message.uri,
                                 message.failure.value_or("(no error)"),
                                 failure.value_or("(no error)")));
}

TestResult run_test(const Node& test, Suite suite, const Registry& registry) {
  TestResult result{test.location.file};
  Nodes sends;
  Nodes expects;
  read(test, "a test", [&](OptionTable& table) {
    table.add("name", result.name, "What it shows.").required();
    table.add("send", sends, "Messages, each with `to`.");
    table.add("expect", expects, "Endpoints, and the messages that each must receive.");
  });
  std::vector<Expectation> expectations;
  for (const Node* node : expects) {
    const std::string& uri = expectations.emplace_back(*node).uri;
    const std::string scheme = uri.substr(0, uri.find(':'));
    if (scheme != "mock" && scheme != "direct" && scheme != "seda")
      suite.settings.stubs.push_back(scheme);
  }

  Context context(suite.settings);
  context.registry().add_all(registry);
  for (const std::string& path : suite.routes)
    context.load(files::join(files::parent(result.file), path));
  context.add_routes([&](RouteBuilder& routes) {
    for (size_t i = 0; i < expectations.size(); ++i) {
      const std::string mock =
          expectations[i].uri.starts_with("mock:") ? "" : fmt::format("mock:expected-{}", i);
      if (!mock.empty()) routes.from(expectations[i].uri).to(mock);
    }
  });
  context.start();
  for (const Node* node : sends) send(context.producer(), Message(*node), result.faults);
  if (const Report report = context.stop(); !report.ok()) {
    result.faults.push_back(
        fmt::format("{} messages failed, and {} did not finish", report.failed, report.unfinished));
  }
  for (size_t i = 0; i < expectations.size(); ++i) {
    const std::string& uri = expectations[i].uri;
    expectations[i].compare(
        context.mock(uri.starts_with("mock:") ? uri : fmt::format("expected-{}", i)).received(),
        result.faults);
  }
  return result;
}

// A data directory that no test shares.
struct ScratchFolder {
  ScratchFolder() {
    if (::mkdtemp(path.data()) == nullptr) throw os_error(errno, "cannot make a temporary folder");
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  std::string path = std::filesystem::temp_directory_path() / "caravan-test-XXXXXX";
};

}  // namespace

std::vector<TestResult> run_route_tests(const std::string& file, const Registry& registry) {
  const Node root = parse_yaml(file, files::read_configuration(file));
  Suite suite;
  const Node* properties = nullptr;
  std::vector<std::string> stubs;
  read(root, "a test file", [&](OptionTable& table) {
    table.add("routes", suite.routes, "Route files, relative to this one.").required();
    table.add("properties", properties, "The values of placeholders.");
    table.add("stub", stubs, "Local schemes to stub as well, such as timer and file.");
    table.add("tests", suite.tests, "Each has a name, and what to send and expect.").required();
  });
  suite.settings.stubs.insert(suite.settings.stubs.end(), stubs.begin(), stubs.end());
  for (const Node& property : properties != nullptr ? properties->children : std::vector<Node>())
    suite.settings.properties[property.name] = property.text;

  std::vector<TestResult> results;
  for (const Node* test : suite.tests) {
    const ScratchFolder folder;
    suite.settings.data_dir = folder.path;
    results.push_back(run_test(*test, suite, registry));
  }
  return results;
}

}  // namespace caravan
