#include <map>
#include <set>

#include "fixture.h"

namespace caravan::broker {
namespace {

// Each message is sent to queue "a", moved to "b" in a transaction, and consumed from there. After
// a crash it must be no earlier on that way than was confirmed, and no later than was tried.
class PowerCuts : public BrokerTest {
 protected:
  enum Stage { unsent, in_a, in_b, consumed };
  struct Fate {
    Stage confirmed = unsent;
    Stage tried = unsent;
    int partner = -1;  // Sent in the same transaction.
  };

  static std::string body_of(int id) {
    const size_t size = id % 11 == 0 ? 9000 : 300 + id * 37 % 1500;  // Some span blocks.
    return std::to_string(id) + ' ' + std::string(size, static_cast<char>('a' + id % 26));
  }
  static int id_of(std::string_view body) { return std::stoi(std::string(body.substr(0, 9))); }

  Task<> confirm(Mark mark, std::vector<int> ids, Stage stage) {
    for (const int id : ids) fates[id].tried = stage;
    co_await broker->sync(mark);
    for (const int id : ids) fates[id].confirmed = std::max(fates[id].confirmed, stage);
  }

  // Now and then a message stays behind, so that old segments have to be emptied out.
  void work(int rounds) {
    const auto a = subscribe("a");
    const auto b = subscribe("b");
    Tasks confirmations;
    for (int round = 0; round < rounds && disk->has_power(); ++round) {
      Transaction transaction(*session);
      for (; !a->deliveries.empty(); a->deliveries.pop_front()) {
        const Delivery& delivery = a->deliveries.front();
        if (id_of(delivery.message->body) % 12 == 1) continue;
        transaction.ack(*a->consumer, delivery.tag);
        transaction.send(message("b", delivery.message->body));
        confirmations.add(confirm(transaction.post(), {id_of(delivery.message->body)}, in_b));
      }
      for (; !b->deliveries.empty(); b->deliveries.pop_front()) {
        b->consumer->ack(b->deliveries.front().tag);
        confirmations.add(
            confirm(broker->mark(), {id_of(b->deliveries.front().message->body)}, consumed));
      }
      const int id = static_cast<int>(fates.size());
      fates.insert(fates.end(), {{}, {.partner = id + 2}, {}, {}});
      for (const int alone : {id, id + 3}) {
        confirmations.add(confirm(session->post(message("a", body_of(alone))), {alone}, in_a));
      }
      transaction.send(message("a", body_of(id + 1)));
      transaction.send(message("a", body_of(id + 2)));
      confirmations.add(confirm(transaction.post(), {id + 1, id + 2}, in_a));
      wait(confirmations.join());
    }
  }

  void work_until_the_power_goes(int steps, int rounds) {
    disk->cut_power_after(steps);
    try {
      start();
      work(rounds);
      wait(broker->close());
    } catch (const Error& cause) {
      ASSERT_FALSE(disk->has_power()) << cause.describe();
    }
  }

  void check() {
    std::map<int, Stage> found;
    for (const auto& [queue, stage] : {std::pair("a", in_a), std::pair("b", in_b)}) {
      for (const std::string& body : browse(queue)) {
        ASSERT_EQ(body, body_of(id_of(body)));
        ASSERT_TRUE(found.emplace(id_of(body), stage).second) << "doubled " << id_of(body);
      }
    }
    const auto stage_of = [&](int id) {
      return found.contains(id) ? found[id] : fates[id].tried == consumed ? consumed : unsent;
    };
    for (int id = 0; id < static_cast<int>(fates.size()); ++id) {
      Fate& fate = fates[id];
      const Stage stage = stage_of(id);
      ASSERT_GE(stage, fate.confirmed) << "message " << id;
      ASSERT_LE(stage, fate.tried) << "message " << id;
      if (fate.partner >= 0) ASSERT_EQ(stage == unsent, stage_of(fate.partner) == unsent);
      fate.confirmed = fate.tried = stage;
    }
  }

  std::vector<Fate> fates;
};

TEST_F(PowerCuts, AtAnyWriteOrSyncLoseNothingConfirmed) {
  options.memory_bytes = 128 << 10;
  int steps = 0;
  for (bool finished = false; !finished; ++steps) {
    SCOPED_TRACE(testing::Message() << "power cut after " << steps << " steps");
    kill();
    disk = std::make_unique<store::FakeDisk>();
    fates.clear();
    work_until_the_power_goes(steps, 36);
    finished = disk->has_power();
    cut_power_and_start(steps);
    ASSERT_NO_FATAL_FAILURE(check());
    // Once more, during recovery or soon after, on top of what the first one left.
    work_until_the_power_goes(steps % 23, 4);
    cut_power_and_start(steps + 1000);
    ASSERT_NO_FATAL_FAILURE(check());
  }
  EXPECT_GT(steps, 200);
}

using Durability = BrokerTest;

TEST_F(Durability, NothingIsWrittenUntilSomethingMustSurvive) {
  start();
  Message fleeting = message("q", "x");
  fleeting.persistent = false;
  wait(session->send(fleeting));
  send("topic://unheard", "y");
  EXPECT_EQ(drain("q"), Bodies{"x"});
  wait(broker->close());
  EXPECT_EQ(disk->used_bytes(), 0);
}

TEST_F(Durability, AMessageIsNotDeliveredOrConfirmedBeforeItIsSynced) {
  start();
  const auto inbox = subscribe("q");
  disk->fail_next_sync();
  send("topic://unheard", "x");
  EXPECT_FAILS_WITH(send("q", "never"), "cannot sync");
  EXPECT_EQ(settled(*inbox), Bodies{});
}

TEST_F(Durability, AfterAFailedSyncProducersAreRefusedAndConsumersDrain) {
  start();
  send("q", "kept");
  disk->fail_next_sync();
  EXPECT_FAILS_WITH(send("q", "unknown"), "takes no more writes");
  EXPECT_FAILS_WITH(send("q", "refused"), "takes no more writes");
  EXPECT_EQ(drain("q"), Bodies{"kept"});
  EXPECT_FAILS_WITH(wait(broker->sync()), "takes no more writes");

  // The failed write is still readable. What is confirmed on top of it must not fall with it.
  start();
  send("q", "later");
  cut_power_and_start();
  EXPECT_EQ(drain("q"), (Bodies{"kept", "unknown", "later"}));
}

TEST_F(Durability, AFullDiskRefusesProducersUntilConsumersFreeIt) {
  disk->set_capacity((512 << 10) + 8 * segment_bytes);
  start();
  Bodies confirmed;
  const auto fill = [&] {
    for (;;) {
      const std::string body = std::to_string(confirmed.size()) + std::string(1000, 'x');
      send("q", body);
      confirmed.push_back(body);
    }
  };
  EXPECT_FAILS_WITH(fill(), "No space left");
  EXPECT_GT(confirmed.size(), 100);
  cut_power_and_start();
  {
    const auto inbox = subscribe("q");
    EXPECT_EQ(settled(*inbox), confirmed);
    for (const Delivery& delivery : inbox->deliveries) {
      inbox->consumer->ack(delivery.tag);
      if (delivery.tag % 4 == 0) wait(broker->sync());
    }
  }
  for (int tries = 0; failure_of([&] { send("q", "again"); }) != "(no error)"; ++tries) {
    ASSERT_LT(tries, 500);
    wait(sleep(10ms));
  }
  cut_power_and_start();
  EXPECT_EQ(drain("q"), Bodies{"again"});
}

TEST_F(Durability, ATornLastBlockIsDroppedUnaided) {
  start();
  send("q", "first");
  send("q", "torn");
  kill();
  disk->flip_byte_in("torn");
  start();
  send("q", "next");
  start();
  EXPECT_EQ(drain("q"), (Bodies{"first", "next"}));
}

TEST_F(Durability, TheRestOfATornWriteNeverComesBack) {
  Bodies recovered;
  const auto reopen_and_write = [&](const Bodies& blocks) {
    recovered.clear();
    const auto log = open_log();
    wait(log->recover(
        {}, [&](store::BlockId, const Bytes& block) { recovered.push_back(block.str()); }));
    for (const std::string& block : blocks) log->append(Bytes(block));
    wait(log->commit());
  };
  reopen_and_write({"torn", "rest"});
  disk->flip_byte_in("torn");
  reopen_and_write({"anew"});
  reopen_and_write({});
  EXPECT_EQ(recovered, Bodies{"anew"});
}

TEST_F(Durability, DamageBeforeTheEndIsANamedError) {
  start();
  for (const char* body : {"first", "second", "third"}) send("q", body);
  kill();
  disk->flip_byte_in("second");
  EXPECT_FAILS_WITH(start(), "damaged in segment-0000000001 at byte 512");
}

TEST_F(Durability, ADamagedMessageIsSetAsideAndTheNextOneFlows) {
  start();
  for (const char* body : {"first", "second", "third"}) send("q", body);
  wait(broker->close());
  kill();
  disk->flip_byte_in("second");
  start();
  EXPECT_EQ(drain("q"), (Bodies{"first", "third"}));
  EXPECT_EQ(broker->status()[0].damaged, 1);
  EXPECT_EQ(broker->status()[0].messages, 1);
}

TEST_F(Durability, SpaceIsReclaimedBehindOldMessages) {
  start();
  Bodies old;
  for (int i = 0; i < 600; ++i) {
    if (i % 6 == 0)
      send("idle", old.emplace_back(std::to_string(i) + std::string(i == 6 ? 9000 : 9, 'o')));
    send("busy", std::string(4000, 'x'));
    ASSERT_EQ(drain("busy").size(), 1);
  }
  wait(broker->close());
  EXPECT_LT(disk->used_bytes(), (512 << 10) + 20 * segment_bytes);  // Of some 100 written.
  cut_power_and_start();
  EXPECT_EQ(drain("idle"), old);
}

TEST_F(Durability, EveryFieldAndTheRedeliveryCountSurvive) {
  Message sent{Destination::queue("q"),
               Message::Body::map,
               Bytes(std::string(3, '\0')),
               {{"n", 7, Property::Width::int16}, {"pi", 3.5}, {"ok", true}, {"text", "é"}},
               true,
               8,
               1234,
               INT64_MAX,
               "id",
               "correlation",
               Destination::topic("reply"),
               "type",
               "group",
               -1,
               "user",
               Destination::queue("origin"),
               "producer",
               42,
               Bytes("more")};
  const auto stored = [](const Message& any) {
    std::string head;
    binary::LittleWriter out(head);
    write_head(out, any);
    return head + any.body.str();
  };
  start();
  wait(session->send(sent));
  for (int redeliveries = 0; redeliveries < 3; ++redeliveries) {
    {
      const auto inbox = subscribe("q");
      ASSERT_EQ(settled(*inbox).size(), 1);
      const Message& got = *inbox->deliveries[0].message;
      EXPECT_EQ(inbox->deliveries[0].redeliveries, redeliveries);
      EXPECT_EQ(stored(got), stored(sent));
      EXPECT_EQ(
          std::tie(got.id, got.correlation_id, got.type, got.group, got.user, got.reply_to.name),
          std::make_tuple("id", "correlation", "type", "group", "user", "reply"));
    }
    wait(redeliveries == 0 ? broker->sync() : broker->close());
    cut_power_and_start();
  }
}

TEST_F(Durability, AProducersPlaceOutlivesItsMessages) {
  start();
  Message sent = message("q", "x");
  sent.producer = "p";
  sent.producer_sequence = 9;
  wait(session->send(sent));
  drain("q");
  for (const bool checkpointed : {false, true}) {
    wait(checkpointed ? broker->close() : broker->sync());
    cut_power_and_start();
    EXPECT_EQ(broker->last_stored("p"), 9);
    EXPECT_EQ(broker->last_stored("other"), std::nullopt);
  }
}

TEST_F(Durability, APreparedTransactionWaitsForItsOutcomeAcrossRestarts) {
  start();
  for (const std::string id : {"keep", "undo"}) {
    send("in", id);
    const auto inbox = subscribe("in");
    ASSERT_EQ(settled(*inbox), Bodies{id});
    Transaction transaction(*session);
    transaction.ack(*inbox->consumer, inbox->deliveries[0].tag);
    transaction.send(message("out", id + std::string(9000, 'x')));
    wait(transaction.prepare(id));
  }
  cut_power_and_start();
  wait(broker->close());
  cut_power_and_start();
  EXPECT_EQ(broker->prepared(), (Bodies{"keep", "undo"}));
  EXPECT_EQ(drain("in"), Bodies{});
  EXPECT_EQ(drain("out"), Bodies{});
  wait(broker->resolve("keep", true));
  wait(broker->resolve("undo", false));
  cut_power_and_start();
  EXPECT_EQ(broker->prepared(), Bodies{});
  EXPECT_EQ(drain("in"), Bodies{"undo"});
  EXPECT_EQ(drain("out"), Bodies{"keep" + std::string(9000, 'x')});
}

TEST_F(Durability, SubscriptionsVirtualQueuesAndDelayedMessagesSurvive) {
  start();
  session->set_client_id("c");
  subscribe("topic://VirtualTopic.t", {.durable_name = "d"});
  subscribe("Consumer.a.VirtualTopic.t");
  Message delayed = message("topic://VirtualTopic.t", "delayed");
  delayed.set_property(scheduled_delay, 100);
  wait(session->send(delayed));
  cut_power_and_start();
  {
    const auto inbox = subscribe("Consumer.a.VirtualTopic.t");
    run_until([&] { return !inbox->deliveries.empty(); });
  }
  cut_power_and_start();
  session->set_client_id("c");
  EXPECT_EQ(settled(*subscribe("topic://VirtualTopic.t", {.durable_name = "d"})),
            Bodies{"delayed"});
  session->unsubscribe("d");
  wait(broker->sync());
  cut_power_and_start();
  EXPECT_EQ(broker->status().size(), 1);
  EXPECT_EQ(drain("Consumer.a.VirtualTopic.t"), Bodies{"delayed"});
}

}  // namespace
}  // namespace caravan::broker
