// The route of forward.yaml in C++, with a converter that marks what passes through it.

#include <caravan/caravan.h>
#include <caravan/hazelcast.h>

namespace {

using caravan::hazelcast::MessageConverter;
using caravan::hazelcast::MqMessage;

struct Stamping : MessageConverter {
  MqMessage to_message(const caravan::Exchange& exchange) const override {
    MqMessage message = MessageConverter::to_message(exchange);
    message.headers.set("via", "forward");
    return message;
  }
};

struct Routes : caravan::RouteBuilder {
  void configure() override {
    from("hazelcastmq:queue:primo.test?timeToLive=10000")
        .to("hazelcastmq:queue:secondo.test?messageConverter=#stamping");
  }
};

}  // namespace

int main() {
  caravan::Context context;
  context.registry().bind<MessageConverter>("stamping", std::make_shared<Stamping>());
  Routes routes;
  context.add_routes(routes);
  return context.run().ok() ? 0 : 1;
}
