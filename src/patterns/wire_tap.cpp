#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/inlet.h"
#include "patterns/send.h"

namespace caravan {
namespace {

// The copy shares the source's ack, so the source is acknowledged only once the tap has finished.
struct WireTap final : Step {
  Task<> process(Exchange& exchange) override {
    Exchange copy = exchange;
    copy.pattern = Pattern::in_only;
    copy.progress = {};
    if (prepare) prepare->process(copy);
    // A queue of waiting taps, so that they keep their order.
    if (!turns.empty() || !inlet->has_room()) {
      Turns::Ticket turn(turns);
      co_await turn;
      co_await inlet->room();
    }
    inlet->submit(std::move(copy), exchange.progress.unit->ack.share());
  }

  std::shared_ptr<Inlet> inlet;
  std::shared_ptr<Processor> prepare;
  Turns turns;
};

struct WireTapDefinition final : StepDefinition {
  void describe(OptionTable& table) override {
    options.describe(table);
    options.describe_dynamic(table);
    table.add("dynamicUri", dynamic, "Whether the URI may hold ${...}.");
    table.add("onPrepare", prepare, "A processor to run on the copy.");
    table.ignore("copy executorService");
  }

  StepPtr build(Compiler& compiler) override {
    auto tap = std::make_shared<WireTap>();
    if (!prepare.empty()) tap->prepare = compiler.bean<Processor>(prepare, "a processor");
    const StepPtr send = compiler.handled(options.build(compiler, dynamic));

    // What the producer does happens in the tap's own window.
    Plan& plan = compiler.plan();
    Plan producer = std::exchange(
        plan, {.name = plan.name, .location = plan.location, .waits = true, .detached = true});
    const bool paced = !producer.obstacle.empty() || !producer.calls.empty();
    plan.children.push_back(std::move(producer));
    tap->inlet = compiler.inlet(send);
    // A slow tap should not hold up its route, so it gets the ten at a time that Camel gives it.
    if (paced) tap->inlet->set_concurrency(10);
    return tap;
  }

  SendOptions options;
  bool dynamic = true;
  std::string prepare;
};

}  // namespace

void add_wire_tap(Catalog& catalog) {
  catalog.steps.add<WireTapDefinition>("wireTap",
                                       "Sends a copy to an endpoint, and goes on without waiting.");
}

}  // namespace caravan
