// A scripted node, for the faults that a real one does not show on demand.

#include "base/binary.h"
#include "clients/cql/channel.h"
#include "io/loop.h"
#include "support/errors.h"

namespace caravan::cql {
namespace {

// Echoes each request's body. It holds back the answer to "slow" until the next request comes, and
// after "freeze" it answers nothing.
Task<> serve(Listener& listener) {
  const auto client = co_await listener.accept();
  std::string held;
  for (bool frozen = false; co_await client->receive();) {
    while (client->input().size() >= 9) {
      const size_t size = 9 + binary::load<uint32_t, std::endian::big>(client->input().data() + 5);
      std::string frame(client->input().substr(0, size));
      client->consume(size);
      const bool is_query = frame[4] == static_cast<char>(Opcode::query);
      frame[0] = '\x84';
      frame[4] = static_cast<char>(Opcode::result);
      frozen = frozen || frame.ends_with("freeze");
      if (frame.ends_with("slow")) {
        held = frame;
      } else if (!frozen) {
        client->output() += (is_query ? std::exchange(held, "") : "") + frame;
      }
    }
  }
}

TEST(Channel, LateRepliesReachNobodyAndASilentNodeIsGivenUp) {
  run_task([]() -> Task<> {
    const auto listener = listen({});
    const Task<> node = serve(*listener);
    const Settings settings{.connect_timeout = 1s};
    const auto channel = co_await Channel::open(listener->address(), settings, nullptr);

    Task<Reply> slow = channel->send(Opcode::query, "slow", 1ms);
    co_await ends_within(slow, 10s);
    EXPECT_FAILS_WITH(slow.get(), "did not answer in time");
    co_await sleep(50ms);  // The heartbeat that a timeout sets off.
    EXPECT_EQ((co_await channel->send(Opcode::query, "next", 10s)).body.view(), "next");

    const Task<Reply> first = channel->send(Opcode::query, "freeze", 1ms);
    Task<Reply> patient = channel->send(Opcode::query, "waits", 1h);
    co_await ends_within(patient, 10s);
    EXPECT_FAILS_WITH(patient.get(), "it stopped answering");
  });
}

}  // namespace
}  // namespace caravan::cql
