#include <atomic>
#include <mutex>

#include "support/routes.h"

namespace caravan {
namespace {

using namespace std::chrono_literals;
using Library = RoutesTest;

// Submits its path's letters, and records what becomes of each.
struct Letters : Component {
  struct Reader : Source {
    void run(Intake& intake) override {
      for (const char letter : letters) {
        intake.submit({std::string(1, letter)}, [letter, &log = *outcomes](Outcome outcome) {
          log += outcome == Outcome::done ? letter : '?';
        });
      }
    }
    std::string letters;
    std::string* outcomes = nullptr;
  };

  std::unique_ptr<Source> source(EndpointUri& uri) override {
    auto reader = std::make_unique<Reader>();
    reader->letters = uri.path() + uri.option("more").value_or("");
    reader->outcomes = &outcomes;
    return reader;
  }
  std::string outcomes;
};

// Is down for its first few sends.
struct Flaky : Component {
  struct Writer : Sink {
    void send(Exchange& exchange) override {
      if (owner->outages-- > 0) throw Error(Code::unavailable, "down");
      owner->written += exchange.body.to_string();
    }
    Flaky* owner = nullptr;
  };

  std::unique_ptr<Sink> sink(EndpointUri&) override {
    auto writer = std::make_unique<Writer>();
    writer->owner = this;
    return writer;
  }
  std::atomic<int> outages = 0;
  std::string written;
};

TEST_F(Library, ARequestGetsTheRoutesReply) {
  start([](RouteBuilder& routes) {
    routes.from("direct:greet")
        .choice()
        .when(simple("${header.language} == 'fr'"))
        .set_body(simple("Bonjour ${body}"))
        .otherwise()
        .set_body([](const Exchange& exchange) { return "Hello " + exchange.body.to_string(); })
        .end()
        .to("seda:shout");
    routes.from("seda:shout").transform(simple("${body}!"));
  });
  const ProducerTemplate producer = context->producer();
  EXPECT_EQ(producer.request("direct:greet", "Ada", {{"LANGUAGE", "fr"}}).view(), "Bonjour Ada!");
  EXPECT_EQ(producer.request("direct:greet", "Ada").view(), "Hello Ada!");
}

TEST_F(Library, AFailureReachesTheSenderAndIsNotParked) {
  start([](RouteBuilder& routes) {
    routes.from("direct:a").process([](Exchange&) {
      throw std::invalid_argument("no such order");
    });
  });
  EXPECT_FAILS_WITH(context->producer().send("direct:a", "x"), "no such order");
  EXPECT_FAILS_WITH(context->producer().send("direkt:a", "x"), "did you mean 'direct'?");
  EXPECT_TRUE(context->stop().ok());
  EXPECT_FALSE(std::filesystem::exists(settings.data_dir));
  EXPECT_FAILS_WITH(context->producer().send("direct:a", "x"), "not running");
}

TEST_F(Library, AFaultInTheBuilderIsPlacedInTheCppFile) {
  const int line = __LINE__ + 1;
  context->add_routes([](RouteBuilder& routes) { routes.from("direct:a").to("log:a?levl=WARN"); });
  EXPECT_FAILS_WITH(context->start(), "library_test.cpp:" + std::to_string(line) +
                                          ": error: log has no option 'levl'");
}

TEST_F(Library, OwnFormatsAndStrategiesServeRouteFiles) {
  struct Reverse : DataFormat {
    void marshal(Exchange& exchange) override {
      const std::string text = exchange.body.to_string();
      exchange.body = std::string(text.rbegin(), text.rend());
    }
    void unmarshal(Exchange& exchange) override { marshal(exchange); }
  };
  struct Sum : AggregationStrategy {
    void add(Exchange& group, const Exchange& next) override {
      group.body = group.body.to_integer() + next.body.to_integer();
    }
  };
  context->registry()
      .format("reverse", std::make_shared<Reverse>())
      .strategy("sum", std::make_shared<Sum>());
  context->load_text("sum.yaml", R"(
- beans:
    - {name: sum, type: com.example.Sum}
- from:
    uri: direct:a
    steps:
      - split: {simple: "${body}", aggregationStrategy: sum, steps: [{marshal: {custom: {ref: reverse}}}]}
)");
  context->start();
  EXPECT_EQ(context->producer().request("direct:a", "01,02,300").to_integer(), 33);
}

TEST_F(Library, AnOutageIsWaitedOutAndKeepsTheOrder) {
  const auto letters = std::make_shared<Letters>();
  const auto flaky = std::make_shared<Flaky>();
  flaky->outages = 3;
  context->registry().component("letters", letters).component("flaky", flaky);
  start([](RouteBuilder& routes) { routes.from("letters:abc?more=defgh").to("flaky:x"); });
  EXPECT_TRUE(context->wait().ok());
  EXPECT_EQ(flaky->written, "abcdefgh");
  EXPECT_EQ(letters->outcomes, "abcdefgh");
}

TEST_F(Library, StoppingDuringAnOutageLeavesTheSourceUnacknowledged) {
  settings.shutdown_timeout = 50ms;
  renew();
  const auto letters = std::make_shared<Letters>();
  const auto flaky = std::make_shared<Flaky>();
  flaky->outages = 1'000'000;
  context->registry().component("letters", letters).component("flaky", flaky);
  start([](RouteBuilder& routes) { routes.from("letters:ab").to("mock:seen").to("flaky:x"); });
  ASSERT_TRUE(context->mock("seen").wait_for(2));
  EXPECT_EQ(context->stop().unfinished, 2U);
  EXPECT_EQ(letters->outcomes, "??");
}

TEST_F(Library, ASourceIsAcknowledgedOnlyAfterEveryCopy) {
  const auto letters = std::make_shared<Letters>();
  context->registry().component("letters", letters);
  const auto note = [&](Exchange&) { letters->outcomes += '.'; };
  start([&](RouteBuilder& routes) {
    routes.from("letters:a").wire_tap("direct:tap").to("seda:queue");
    routes.from("direct:tap").delay(20ms).process(note);
    routes.from("seda:queue").delay(10ms).process(note);
  });
  EXPECT_TRUE(context->wait().ok());
  EXPECT_EQ(letters->outcomes, "..a");
}

TEST_F(Library, AnOptionThatAComponentNeverAsksForIsAnError) {
  context->registry().component("letters", std::make_shared<Letters>());
  context->add_routes([](RouteBuilder& routes) { routes.from("letters:a?mroe=b").to("mock:a"); });
  EXPECT_FAILS_WITH(context->start(), "did you mean 'more'?");
}

TEST_F(Library, RedeliveryEndsInTheDeadLetterChannelWithTheOriginal) {
  int attempts = 0;
  start([&](RouteBuilder& routes) {
    routes.dead_letter_channel("mock:dead")
        .use_original_message()
        .maximum_redeliveries(2)
        .redelivery_delay(1ms);
    routes.on_exception("java.io.IOException").continued().to("mock:skipped");
    routes.from("direct:a")
        .set_body(constant("changed"))
        .throw_exception("java.net.ConnectException", "refused")
        .process(
            [&](Exchange&) { throw std::runtime_error("attempt " + std::to_string(++attempts)); });
  });
  context->producer().send("direct:a", "original");
  EXPECT_EQ(bodies("skipped"), Bodies{"changed"});
  ASSERT_EQ(bodies("dead"), Bodies{"original"});
  EXPECT_EQ(context->mock("dead").received()[0].caught->message(), "attempt 3");
}

TEST_F(Library, AFailingDeadLetterChannelDoesNotSwallowTheMessage) {
  start([](RouteBuilder& routes) {
    routes.dead_letter_channel("file:" + std::string("/dev/null/x"));
    routes.from("direct:a").throw_exception("java.lang.Exception", "first");
  });
  EXPECT_FAILS_WITH(context->producer().send("direct:a", "x"), "cause: first");
}

TEST_F(Library, OpenGroupsSurviveARestart) {
  const auto routes = [](RouteBuilder& builder) {
    builder.from("direct:a")
        .aggregate(header("key"), "#class:GroupedBodyAggregationStrategy")
        .completion_size(3)
        .to("mock:groups");
  };
  for (const auto& [sent, expected] :
       {std::pair<Bodies, Bodies>{{"a", "b", "c", "d"}, {"[a, b, c]"}},
        {{"e"}, {}},
        {{"f"}, {"[d, e, f]"}},
        {{}, {}}}) {
    renew();
    start(routes);
    for (const std::string& body : sent) context->producer().send("direct:a", body, {{"key", 1}});
    EXPECT_TRUE(context->stop().ok());
    EXPECT_EQ(bodies("groups"), expected);
  }
}

TEST_F(Library, ALargeOpenGroupIsSavedAsASnapshot) {
  const auto routes = [](RouteBuilder& builder) {
    builder.from("direct:a")
        .split(body())
        .aggregate(constant(true), "#class:GroupedBodyAggregationStrategy")
        .completion_size(20'001)
        .to("mock:groups");
  };
  List many;
  for (int i = 0; i < 20'000; ++i) many.push_back(i);
  start(routes);
  context->producer().send("direct:a", many);
  context->stop();
  renew();
  start(routes);
  context->producer().send("direct:a", 20'000);
  many.push_back(20'000);
  ASSERT_EQ(context->mock("groups").count(), 1U);
  EXPECT_TRUE(context->mock("groups").received()[0].body == many);
}

TEST_F(Library, StoppingEmitsAnOpenGroupAtOnceWhenAskedTo) {
  start([](RouteBuilder& routes) {
    routes.from("direct:a")
        .aggregate(constant(true), "#class:GroupedBodyAggregationStrategy")
        .completion_interval(60s)
        .option("completeAllOnStop", true)
        .to("mock:groups");
  });
  for (const char* body : {"a", "b", "c"}) context->producer().send("direct:a", body);
  EXPECT_TRUE(context->stop().ok());
  EXPECT_EQ(bodies("groups"), Bodies{"[a, b, c]"});
}

TEST_F(Library, IdempotentKeysLastAndAFailedMessageMayComeAgain) {
  int calls = 0;
  const auto routes = [&](RouteBuilder& builder) {
    builder.from("direct:a")
        .idempotent_consumer(body())
        .process([&](Exchange&) {
          if (++calls == 1) throw std::runtime_error("not yet");
        })
        .to("mock:new");
  };
  start(routes);
  const ProducerTemplate producer = context->producer();
  std::vector<std::future<Exchange>> sent;
  for (const char* id : {"a", "a", "a", "b", "b"})
    sent.push_back(producer.send_async("direct:a", {id}));
  EXPECT_NE(sent[0].get().error, nullptr);
  context->stop();
  EXPECT_EQ(bodies("new"), (Bodies{"a", "b"}));
  renew();
  start(routes);
  for (const char* id : {"b", "c"}) context->producer().send("direct:a", id);
  EXPECT_EQ(bodies("new"), Bodies{"c"});
}

TEST_F(Library, ContentCannotAddAnOptionToADynamicEndpoint) {
  start([&](RouteBuilder& routes) {
    routes.from("direct:mock").to_dynamic("mock:${body}");
    routes.from("direct:file").to_dynamic("file:" + folder + "/${body}");
  });
  context->producer().send("direct:mock", "a?retainLast=0");
  EXPECT_EQ(bodies("a?retainLast=0").size(), 1U);
  EXPECT_FAILS_WITH(context->producer().send("direct:file", "../outside"), "leaves its place");
  EXPECT_FAILS_WITH(context->producer().send("direct:mock", "${env:HOME}"),
                    "came out as an expression");
}

TEST_F(Library, ManyDynamicEndpointsDoNotRunOut) {
  start([](RouteBuilder& routes) {
    routes.from("direct:a").split(body()).to_dynamic("log:${body}?level=OFF").to("mock:all");
  });
  List names;
  for (int i = 0; i < 12'000; ++i) names.push_back(i);
  context->producer().send("direct:a", names);
  EXPECT_EQ(context->mock("all").count(), 12'000U);
}

TEST_F(Library, EndlessRecursionIsAnError) {
  start([](RouteBuilder& routes) { routes.from("direct:a").to("direct:a"); });
  EXPECT_FAILS_WITH(context->producer().send("direct:a", "x"), "nested over 200 deep");
}

}  // namespace
}  // namespace caravan
