// Overlap must not show: a random route without failures or clocks gives the same sequence at each
// endpoint with a window of 1 and of 1,000.

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "caravan/registry.h"
#include "dsl/built_ins.h"
#include "dsl/route_files.h"
#include "engine/compiler.h"
#include "engine/plan.h"
#include "engine/runtime.h"
#include "io/loop.h"

namespace caravan {
namespace {

struct Observed {
  std::map<std::string, std::vector<std::string>> sequences;
  size_t inside = 0;
  size_t most_inside = 0;
  std::mt19937 chance;
};

// A sink that notes each message as it enters, and finishes at once or some loop turns later.
struct Probe final : EndpointDefinition {
  struct Producer final : Step {
    Task<> process(Exchange& exchange) override {
      observed->sequences[name].push_back(exchange.body.to_string());
      observed->most_inside = std::max(observed->most_inside, ++observed->inside);
      for (auto turns = observed->chance() % 4; turns > 0; --turns) co_await breathe();
      --observed->inside;
      exchange.body = exchange.body.to_string() + name;
    }
    std::shared_ptr<Observed> observed;
    std::string name;
  };

  void describe(OptionTable& table) override { table.add("name", name, "").shorthand(); }
  StepPtr producer(Compiler& compiler) override {
    compiler.shared<int>("one loop for all probes");
    auto step = std::make_shared<Producer>();
    step->observed = compiler.bean<Observed>("observed", "");
    step->name = name;
    return step;
  }
  std::string name;
};

class RandomRoute {
 public:
  explicit RandomRoute(unsigned seed) : chance_(seed) {}

  std::string text() {
    const std::string main =
        "{setBody: {simple: '${exchangeProperty.CamelTimerCounter}'}}, " + steps(3);
    return "- from: {uri: 'timer:t?delay=-1&repeatCount=25&includeMetadata=true', steps: [" + main +
           "]}\n" + called_;
  }

 private:
  std::string steps(int depth) {
    std::string list = step(depth);
    for (auto more = chance_() % 3; more > 0; --more) list += ", " + step(depth);
    return list;
  }

  std::string condition() {
    return "simple: '${body} contains " + std::to_string(1 + chance_() % 2) + "'";
  }

  std::string step(int depth) {
    const auto inner = [&] { return "steps: [" + steps(depth - 1) + "]"; };
    switch (depth == 0 ? 0 : chance_() % 12) {
      case 4:
        return "{filter: {" + condition() + ", " + inner() + "}}";
      case 5:
        return "{choice: {when: [{" + condition() + ", " + inner() + "}], otherwise: {" + inner() +
               "}}}";
      case 6:
        return "{split: {simple: '${body}a,${body}b,${body}c', " + inner() + "}}";
      case 7:
        return "{split: {simple: '${body}x,y', aggregationStrategy: "
               "'#class:StringAggregationStrategy', " +
               inner() + "}}";
      case 8:
        return "{multicast: {" + inner() + "}}";
      case 9:
        return "{doTry: {" + inner() + ", doFinally: {" + inner() + "}}}";
      case 10: {
        const std::string uri = "'direct:d" + std::to_string(++routes_) + "'";
        const std::string body = inner();
        called_ += "- from: {uri: " + uri + ", " + body + "}\n";
        return "{to: " + uri + "}" + (chance_() % 4 == 0 ? ", {to: " + uri + "}" : "");
      }
      case 11:
        return "{filter: {" + condition() + ", steps: [{stop: {}}]}}";
      default:
        // Now and then an endpoint comes up again, which must close the window where it matters.
        if (chance_() % 8 != 0) ++endpoints_;
        return "{to: 'probe:p" + std::to_string(endpoints_) + "'}";
    }
  }

  std::mt19937 chance_;
  std::string called_;
  int routes_ = 0;
  int endpoints_ = 0;
};

Observed run(const std::string& text, size_t window, unsigned seed) {
  Catalog catalog = built_ins();
  catalog.components.add<Probe>("probe", "");
  catalog.fixtures.clear();
  const auto observed = std::make_shared<Observed>();
  observed->chance.seed(seed);
  Registry registry;
  registry.bind<Observed>("observed", observed);

  RouteFiles files;
  files.read_text("random.yaml", text);
  EXPECT_EQ(files.problems.fatal_count(), 0U);
  Runtime runtime(catalog, registry, {.window = window}, {});
  for (const Problem& problem : runtime.load(files.documents, false))
    EXPECT_FALSE(problem.fatal()) << problem.describe();
  runtime.start();
  EXPECT_TRUE(runtime.wait().ok());
  return *observed;
}

TEST(Overlap, NeverShowsAtAnEndpoint) {
  int overlapped = 0;
  constexpr int routes = 300;
  for (unsigned seed = 0; seed < routes; ++seed) {
    const std::string text = RandomRoute(seed).text();
    SCOPED_TRACE(text);
    const Observed serial = run(text, 1, seed);
    const Observed wide = run(text, 1000, seed);
    ASSERT_LE(serial.most_inside, 1U);
    ASSERT_EQ(serial.sequences, wide.sequences);
    overlapped += wide.most_inside > 1 ? 1 : 0;
  }
  EXPECT_GT(overlapped, routes / 2);
}

}  // namespace
}  // namespace caravan
