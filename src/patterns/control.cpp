// Steps that group, pause or end the flow.

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/plain_step.h"
#include "engine/plan.h"
#include "io/timer.h"

namespace caravan {
namespace {

struct PipelineDefinition final : StepDefinition {
  void describe(OptionTable& table) override { table.steps(steps, "The steps."); }
  StepPtr build(Compiler& compiler) override { return compiler.steps(steps); }
  Nodes steps;
};

// Waiting steps never hold a thread here, so there is no pool to hand over to.
struct ThreadsDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.steps(steps, "They may also simply follow it.");
    table.ignore(
        "poolSize maxPoolSize maxQueueSize keepAliveTime timeUnit threadName rejectedPolicy "
        "callerRunsWhenRejected allowCoreThreadTimeOut executorService");
  }
  StepPtr build(Compiler& compiler) override { return compiler.steps(steps); }
  Nodes steps;
};

struct NamedGroup final : Step {
  Task<> process(Exchange& exchange) override {
    constexpr std::string_view property = "CamelStepId";
    const Value outer = exchange.properties[property];
    exchange.properties.set(Bytes::fixed(property), id);
    co_await steps->process(exchange);
    outer.is_null() ? void(exchange.properties.erase(property))
                    : exchange.properties.set(Bytes::fixed(property), outer);
  }
  bool ends_with_write() const override { return true; }
  Value id;
  StepPtr steps;
};

struct GroupDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("id", id, "The name, which ${stepId} gives.");
    table.steps(steps, "The steps.");
  }
  StepPtr build(Compiler& compiler) override {
    auto group = std::make_shared<NamedGroup>();
    group->id = id;
    group->steps = compiler.steps(steps);
    return group;
  }
  std::string id = "step1";
  Nodes steps;
};

struct Delay final : Step {
  Task<> process(Exchange& exchange) override {
    const Value value = length->evaluate(exchange);
    if (value.is_null()) return {};
    const auto spelled = parse_duration(value.view());
    const Duration delay = spelled ? *spelled : Duration(value.to_integer());
    return delay > 0ms ? sleep(delay) : Task<>();
  }
  ExpressionPtr length;
};

struct DelayDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.expression(length, "How long, in milliseconds or as a duration such as 5s.");
    table.ignore("asyncDelayed callerRunsWhenRejected executorService");
  }
  StepPtr build(Compiler& compiler) override {
    compiler.plan().waits = true;
    compiler.plan().obstacle = "a delay paces it";
    auto delay = std::make_shared<Delay>();
    delay->length = compiler.expression(length);
    return delay;
  }
  const Node* length = nullptr;
};

struct StopDefinition final : StepDefinition {
  void describe(OptionTable& /*table*/) override {}
  StepPtr build(Compiler& /*compiler*/) override {
    return step_from(
        [](Exchange& exchange) { exchange.progress.state = detail::Progress::State::stopped; });
  }
};

struct ThrowDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    table.add("exceptionType", type, "The Java class that handlers match it by.");
    table.add("message", message, "Its text, in the Simple language.");
    table.add("ref", ref, "A bean that is the error.");
  }
  StepPtr build(Compiler& compiler) override {
    if (!ref.empty()) {
      return step_from([failure = compiler.bean<Error>(ref, "an exception")](Exchange& exchange) {
        exchange.fail(*failure);
      });
    }
    if (type.empty())
      throw Error(Code::bad_config, "throwException needs 'exceptionType' or 'ref'");
    return step_from([text = compiler.simple(message), java_class = type](Exchange& exchange) {
      exchange.fail(Error(Code::bad_message, text->evaluate(exchange).to_string()).as(java_class));
    });
  }
  std::string type;
  std::string message;
  std::string ref;
};

// Stands for every class whose name ends in "Exception".
struct ExceptionBean final : BeanDefinition {
  void describe(OptionTable& table) override { table.add("0", message, "The message."); }
  std::any build(Compiler& compiler) override {
    return std::make_shared<Error>(
        Error(Code::bad_message, message).as(compiler.node().text_of("description")));
  }
  std::string message;
};

}  // namespace

void add_control(Catalog& catalog) {
  catalog.steps.add<PipelineDefinition>("pipeline", "Groups steps, as one branch of a multicast.");
  catalog.steps.add<ThreadsDefinition>(
      "threads", "Has no effect. For concurrency, use concurrentConsumers or parallelProcessing.");
  catalog.steps.add<GroupDefinition>("step", "Groups steps under a name.");
  catalog.steps.add<DelayDefinition>("delay", "Waits.");
  catalog.steps.add<StopDefinition>("stop", "Ends the exchange here, as a success.");
  catalog.steps.add<ThrowDefinition>("throwException", "Fails the exchange.");
  catalog.beans.add<ExceptionBean>("Exception",
                                   "An error for throwException; any class whose name ends so.");
}

}  // namespace caravan
