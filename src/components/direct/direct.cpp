#include "base/error.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/inlet.h"
#include "engine/runtime.h"

namespace caravan {
namespace {

struct Target {
  std::string route;      // That which consumes it, if any does.
  Step* steps = nullptr;  // Once that route runs.
};

struct DirectConsumer final : Consumer {
  Task<> run(Inlet& inlet) override {
    target->steps = &inlet.steps();
    return {};
  }
  Origin origin() const override { return Origin::routes; }
  std::shared_ptr<Target> target;
};

Error no_consumer(const std::string& name) {
  return error(Code::bad_message, "No consumers available on endpoint: direct://{}",
               printable(name))
      .as("org.apache.camel.component.direct.DirectConsumerNotAvailableException");
}

struct DirectCall final : Step {
  static constexpr uint8_t deepest = 200;

  Task<> process(Exchange& exchange) override {
    if (target->steps == nullptr && !must_exist) return {};
    if (target->steps == nullptr) throw no_consumer(name);
    if (exchange.progress.depth == deepest) {
      throw error(Code::bad_message, "calls through direct: are nested over {} deep", deepest)
          .as("java.lang.StackOverflowError");
    }
    ++exchange.progress.depth;
    Task<> work = target->steps->process(exchange);
    if (work.pending()) return finish(std::move(work), exchange);
    --exchange.progress.depth;
    return work;
  }

  static Task<> finish(Task<> work, Exchange& exchange) {
    co_await work;
    --exchange.progress.depth;
  }

  bool ends_with_write() const override { return true; }

  std::shared_ptr<Target> target;
  std::string name;
  bool must_exist = true;
};

struct DirectEndpoint final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("name", name, "Its name.").required().shorthand();
    table
        .add("failIfNoConsumers", must_exist,
             "If false, a message with no route to take it skips the step.")
        .producer_only();
    table.add("block", blocks, "If false, a missing route fails each message, not the load.")
        .producer_only();
    table.ignore("timeout exchangePattern");
  }

  StepPtr producer(Compiler& compiler) override {
    auto call = std::make_shared<DirectCall>();
    call->target = compiler.shared<Target>(name);
    call->name = name;
    call->must_exist = must_exist;
    Plan& plan = compiler.plan();
    plan.calls = "direct:" + name;
    plan.waits = false;
    plan.uses.clear();
    // Under `--stub all` a file is often looked at without its companions.
    if (must_exist && blocks && !compiler.runtime().stubs_all()) {
      compiler.after_load([call] {
        if (call->target->route.empty()) {
          throw no_consumer(call->name)
              .hint(fmt::format("add a route from direct:{}, or load the file that has it",
                                printable(call->name)));
        }
      });
    }
    return call;
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    auto consumer = std::make_shared<DirectConsumer>();
    consumer->target = compiler.shared<Target>(name);
    if (!consumer->target->route.empty()) {
      throw error(Code::bad_config, "route {} already consumes direct:{}", consumer->target->route,
                  name);
    }
    consumer->target->route = compiler.route_id();
    compiler.plan().calls = "direct:" + name;
    return consumer;
  }

  std::string name;
  bool must_exist = true;
  bool blocks = true;
};

}  // namespace

void add_direct_component(Catalog& catalog) {
  catalog.components.add<DirectEndpoint>("direct", "Calls another route, as one would a function.");
}

}  // namespace caravan
