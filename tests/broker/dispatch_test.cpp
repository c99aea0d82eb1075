#include <random>
#include <set>

#include "broker/front_end.h"
#include "fixture.h"

namespace caravan::broker {
namespace {

using Dispatch = BrokerTest;

TEST_F(Dispatch, RandomConsumersGetEveryMessageOnceWithLittleMemory) {
  options.memory_bytes = 64 << 10;
  for (const bool prioritized : {false, true}) {
    options.prioritized = prioritized;
    start();
    std::mt19937 random(7);
    std::vector<std::unique_ptr<Inbox>> inboxes(4);
    std::multiset<std::string> sent, consumed;
    for (int i = 0; i < 20000; ++i) {
      auto& inbox = inboxes[random() % inboxes.size()];
      const unsigned choice = random() % 100;
      if (!inbox || choice == 0) {
        inbox = subscribe(
            "q", {.selector = random() % 2 == 0 ? "n < 8" : "", .prefetch = 1 + random() % 20});
      } else if (choice < 35) {
        Message next = message("q", *sent.insert(std::to_string(i)));
        next.set_property("n", random() % 10);
        next.persistent = random() % 2 == 0;
        next.priority = random() % 10;
        if (random() % 4 == 0) next.group = std::to_string(random() % 5);
        session->post(std::move(next));
      } else if (choice < 45) {
        wait(broker->sync());
        wait(offload([] {}));  // Gives reads a chance to finish.
      } else if (!inbox->deliveries.empty()) {
        const auto one =
            inbox->deliveries.begin() + static_cast<int>(random() % inbox->deliveries.size());
        if (choice > 50) consumed.insert(one->message->body.str());
        choice > 50 ? inbox->consumer->ack(one->tag) : inbox->consumer->release(one->tag);
        inbox->deliveries.erase(one);
      }
    }
    inboxes.clear();
    EXPECT_GT(consumed.size(), 100);
    for (const std::string& body : drain("q")) consumed.insert(body);
    EXPECT_EQ(consumed, sent);
    wait(broker->close());
  }
}

TEST_F(Dispatch, AMessageThatStaysBehindDoesNotDisturbTheOthers) {
  start();
  Message stuck = message("q", "stuck");
  stuck.set_property("n", 1);
  session->post(stuck);
  const auto inbox = subscribe("q", {.selector = "n IS NULL"});
  for (int round = 0; round < 10; ++round) {
    Bodies sent;
    for (int i = 0; i < 500; ++i) session->post(message("q", sent.emplace_back(std::to_string(i))));
    ASSERT_EQ(settled(*inbox), sent);
    for (const Delivery& one : std::exchange(inbox->deliveries, {})) inbox->consumer->ack(one.tag);
  }
  EXPECT_EQ(drain("q"), Bodies{"stuck"});
}

TEST_F(Dispatch, PrioritiesOvertakeOnlyWhenAskedTo) {
  start();
  for (const uint8_t priority : {1, 9, 4}) {
    Message next = message("q", std::to_string(priority));
    next.priority = priority;
    wait(session->send(next));
  }
  EXPECT_EQ(browse("q"), (Bodies{"1", "9", "4"}));
  options.prioritized = true;
  start();
  EXPECT_EQ(drain("q"), (Bodies{"9", "4", "1"}));
}

TEST_F(Dispatch, APullBringsOneMessageOrSaysThereIsNone) {
  start();
  send("q", "1");
  send("q", "2");
  const auto inbox = subscribe("q", {.prefetch = 0});
  for (size_t count = 1; count <= 2; ++count) {
    inbox->consumer->pull(1);
    run_until([&] { return inbox->deliveries.size() >= count; });
    EXPECT_EQ(inbox->deliveries.size(), count);
    EXPECT_FALSE(inbox->caught_up);
  }
  inbox->consumer->pull(1);
  EXPECT_EQ(settled(*inbox), (Bodies{"1", "2"}));
}

TEST_F(Dispatch, AFullIndexOrStoreBlocksProducersAndDropsNothing) {
  for (const BrokerOptions& limited :
       {BrokerOptions{.index_bytes = 320}, BrokerOptions{.disk_bytes = 2000}}) {
    options = limited;
    start();
    Tasks sends;
    Bodies sent, received;
    for (int i = 0; i < 50; ++i)
      sends.add(session->send(message("q", sent.emplace_back(std::to_string(i)))));
    wait(broker->sync());
    EXPECT_GT(sends.size(), 25);
    while (received.size() < sent.size())
      std::ranges::copy(drain("q"), std::back_inserter(received));
    EXPECT_EQ(received, sent);
    wait(broker->close());
  }
}

TEST_F(Dispatch, AnAbandonedQueueOfFleetingMessagesBlocksNobody) {
  options.memory_bytes = 64 << 10;
  start();
  Message fleeting = message("q", std::string(2000, 'x'));
  fleeting.persistent = false;
  for (int i = 0; i < 200; ++i) wait(session->send(fleeting));
  EXPECT_EQ(browse("q").size(), 200);
  start();
  EXPECT_EQ(browse("q"), Bodies{});
}

TEST_F(Dispatch, ASubscriberThatStopsReadingIsDroppedRatherThanBlockProducers) {
  options = {.memory_bytes = 1 << 20, .disk_bytes = 1 << 20, .stall_limit = 50ms};
  start();
  const auto listener = listen({});
  const auto client = wait(connect(listener->address(), 5s));
  const auto accepted = wait(listener->accept());
  Users nobody;
  Task<> serving = serve_stomp(*accepted, *broker, nobody);
  using namespace std::string_literals;
  client->output() += "CONNECT\n\n\0SUBSCRIBE\ndestination:/topic/t\n\n\0"s;
  wait(client->receive());
  for (int i = 0; i < 400 && serving.pending(); ++i) send("topic://t", std::string(100'000, 'x'));
  EXPECT_FALSE(serving.pending());
  send("q", "x");
}

TEST_F(Dispatch, OneConsumerCanNameSeveralDestinations) {
  start();
  const auto inbox = subscribe("a,b.*,topic://t");
  for (const char* name : {"a", "b.x", "c", "topic://t", "topic://a"}) send(name, name);
  EXPECT_EQ(settled(*inbox), (Bodies{"a", "b.x", "topic://t"}));
}

TEST_F(Dispatch, AMessageThatCannotBeDeliveredIsDeadLetteredAndTheNextFlows) {
  start();
  send("q", "undecodable");
  send("q", "fine");
  Bodies got;
  const auto consumer = session->subscribe({.destination = Destination::queue("q"),
                                            .prefetch = 1,
                                            .deliver = [&](const Delivery& delivery) {
                                              if (delivery.message->body == "undecodable")
                                                throw Error(Code::corrupt, "bad properties");
                                              got.push_back(delivery.message->body.str());
                                            }});
  const auto dead = subscribe("ActiveMQ.DLQ");
  run_until([&] { return !got.empty() && !dead->deliveries.empty(); });
  EXPECT_EQ(got, Bodies{"fine"});
  const Message& letter = *dead->deliveries[0].message;
  EXPECT_EQ(letter.original_destination, Destination::queue("q"));
  EXPECT_TRUE(contains(letter.property(dead_letter_cause).to_string(), "bad properties"));
}

TEST_F(Dispatch, ExpiryFreesMessagesThatAStuckSubscriberNeverGot) {
  start();
  session->set_client_id("c");
  const auto stuck = subscribe("topic://t", {.prefetch = 1, .durable_name = "d"});
  send("topic://t", "held");
  Message brief = message("topic://t", "brief");
  brief.expires = epoch_milliseconds() + 50;
  for (int i = 0; i < 300; ++i) session->post(brief);
  run_until([&] { return broker->status().back().expired == 300; });
  EXPECT_EQ(broker->status().back().messages, 1);
  EXPECT_EQ(drain("ActiveMQ.DLQ").size(), 300);
}

TEST_F(Dispatch, AnAcknowledgementInATransactionOutlivesItsConsumer) {
  start();
  send("q", "x");
  for (const bool commits : {false, true}) {
    Transaction transaction(*session);
    {
      const auto inbox = subscribe("q");
      ASSERT_EQ(settled(*inbox), Bodies{"x"});
      transaction.ack(*inbox->consumer, inbox->deliveries[0].tag);
    }
    EXPECT_EQ(drain("q"), Bodies{});
    if (commits) wait(transaction.commit());
  }
  EXPECT_EQ(drain("q"), Bodies{});
}

TEST_F(Dispatch, TemporaryDestinationsAreAnnouncedAndEndWithTheirSession) {
  start();
  std::optional<Session> owner(*broker);
  const Destination first = owner->create_temporary({Destination::Kind::temporary_queue, "1"});
  Bodies news;
  session->watch_temporaries(
      [&](const Destination& one, bool added) { news.push_back((added ? "+" : "-") + one.name); });
  owner->create_temporary({Destination::Kind::temporary_topic, "2"});
  send(first.str(), "x");
  EXPECT_FAILS_WITH(subscribe(first.str()), "belongs to another connection");
  owner.reset();
  EXPECT_EQ(news, (Bodies{"+1", "+2", "-1", "-2"}));
  EXPECT_FAILS_WITH(send(first.str(), "x"), "does not exist");
}

TEST_F(Dispatch, WhatExceedsALimitIsRefused) {
  options = {.message_bytes = 1000, .transaction_bytes = 2000, .destinations = 1};
  start();
  EXPECT_FAILS_WITH(send("q", std::string(1001, 'x')), "larger than the limit");
  Transaction transaction(*session);
  transaction.send(message("q", std::string(1000, 'x')));
  EXPECT_FAILS_WITH(transaction.send(message("q", std::string(1000, 'x'))), "may hold no more");
  EXPECT_FAILS_WITH(send("other", "x"), "limit of queues");
}

TEST_F(Dispatch, ARightMustCoverAllThatANameCouldMean) {
  start();
  Users users;
  users.parse("ann " + hash_password("secret", 10) + " read=queue://a.* write=a.>,b", "users");
  EXPECT_FAILS_WITH(wait(users.log_in("ann", "wrong")), "password is wrong");
  EXPECT_FAILS_WITH(wait(users.log_in("bob", "secret")), "password is wrong");
  session.emplace(*broker, wait(users.log_in("ann", "secret")));
  EXPECT_FAILS_WITH(wait(users.log_in("ann", "")), "password is wrong");
  send("a.x,b,topic://a", "x");
  EXPECT_EQ(drain("a.*"), Bodies{"x"});
  for (const char* name : {"a.>", ">", "*.x", "a.x,b", "topic://a.x", "a"}) {
    EXPECT_FAILS_WITH(subscribe(name), "may not read");
  }
  EXPECT_FAILS_WITH(send("a.x,c", "x"), "may not write");
  EXPECT_EQ(drain("a.x"), Bodies{});
  kill();
}

}  // namespace
}  // namespace caravan::broker
