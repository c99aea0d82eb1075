#include <gtest/gtest.h>

#include <thread>

#include "flow/ack.h"
#include "flow/batcher.h"
#include "flow/finished_prefix.h"
#include "flow/turns.h"
#include "io/connection.h"
#include "io/loop.h"
#include "io/timer.h"
#include "support/errors.h"

namespace caravan {
namespace {

TEST(Ack, TheWorstOutcomeWinsAndAnUnsettledShareMeansRetry) {
  std::vector<Outcome> seen;
  const auto record = [&](Outcome outcome, const Error*) { seen.push_back(outcome); };
  Ack first(record);
  first.share().settle(Outcome::reject);
  EXPECT_TRUE(seen.empty());
  first.done();
  Ack second(record);
  second.share();
  second.done();
  EXPECT_EQ(seen, (std::vector{Outcome::reject, Outcome::retry}));
}

TEST(Turns, WorkLeavesInEntryOrder) {
  Turns turns;
  Promise<> work[3];
  std::vector<int> left;
  const auto pass = [&](int number) -> Task<> {
    Turns::Ticket ticket(turns);
    co_await work[number].task();
    co_await ticket;
    left.push_back(number);
  };
  Tasks tasks;
  for (int i = 0; i < 3; ++i) tasks.add(pass(i));
  for (int i = 2; i >= 0; --i) {
    work[i].set();
    run_ready();
  }
  EXPECT_EQ(left, (std::vector{0, 1, 2}));
}

TEST(Batcher, SendsWhatAccumulatedDuringTheLastWrite) {
  std::vector<std::vector<int>> sent;
  Promise<> write;
  Batcher<int> batcher({.bytes = 30}, [&](std::vector<int>& batch) {
    sent.push_back(batch);
    return write.task();
  });
  for (int i = 0; i < 5; ++i) {
    batcher.add(i, 10);
    run_ready();
  }
  while (!batcher.idle()) {
    write.set();
    run_ready();
  }
  EXPECT_EQ(sent, (std::vector<std::vector<int>>{{0}, {1, 2, 3}, {4}}));
}

TEST(FinishedPrefix, NeverPassesUnfinishedWork) {
  FinishedPrefix<char> prefix;
  const uint64_t a = prefix.open('a');
  const uint64_t b = prefix.open('b');
  prefix.open('c');
  EXPECT_EQ(prefix.finish(b), std::nullopt);
  EXPECT_EQ(prefix.finish(a), 'b');
}

TEST(Task, ADeadlineCancelsTheWork) {
  Promise<int> never;
  EXPECT_FAILS_WITH(
      run_task([&] { return with_deadline(never.task(), 1ms, Error(Code::timeout, "late")); }),
      "late");
  EXPECT_FALSE(never.wanted());
}

TEST(Task, OffloadedWorkRunsElsewhereAndReportsFailure) {
  std::thread::id worker;
  EXPECT_FAILS_WITH(run_task([&] {
                      return offload([&] {
                        worker = std::this_thread::get_id();
                        throw Error(Code::unavailable, "disk");
                      });
                    }),
                    "disk");
  EXPECT_NE(worker, std::this_thread::get_id());
}

TEST(Connection, LargeAndSmallOutputArrivesInOrder) {
  const std::string large(3 << 20, 'x');
  const std::string received = run_task([&]() -> Task<std::string> {
    const auto listener = listen({});
    const auto client = co_await connect(listener->address(), 5s);
    const auto server = co_await listener->accept();
    client->output() += "head";
    client->send(Bytes(large));
    client->output() += "tail";
    const Task<> finishing = client->finish(5s);
    while (co_await server->receive()) {
    }
    co_return std::string(server->input());
  });
  EXPECT_TRUE(received == "head" + large + "tail");
}

TEST(Connection, ARefusalNamesTheAddress) {
  EXPECT_FAILS_WITH(run_task([] { return connect(listen({})->address(), 5s); }),
                    "cannot connect to 127.0.0.1:");
}

}  // namespace
}  // namespace caravan
