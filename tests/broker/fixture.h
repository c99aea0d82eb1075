#pragma once

#include <gtest/gtest.h>

#include <deque>

#include "base/log.h"
#include "broker/session.h"
#include "fake_disk.h"
#include "io/loop.h"
#include "io/timer.h"
#include "store/local/journal.h"
#include "support/errors.h"

namespace caravan::broker {

using Bodies = std::vector<std::string>;

// A broker on a fake disk, with segments small enough that tests soon fill several.
class BrokerTest : public testing::Test {
 protected:
  static constexpr uint64_t segment_bytes = 32 << 10;

  // A consumer, and what it has been given.
  struct Inbox {
    Bodies bodies() const {
      Bodies all;
      for (const Delivery& delivery : deliveries) all.push_back(delivery.message->body.str());
      return all;
    }

    std::deque<Delivery> deliveries;
    bool caught_up = false;
    std::unique_ptr<Consumer> consumer;
  };

  BrokerTest() { log::set_level(log::Level::off); }

  void run_until(const std::function<bool()>& done) {
    Task<> deadline = sleep(20s);
    loop.run_until([&] { return done() || !deadline.pending(); });
    if (!done()) throw std::runtime_error("the test waited in vain");
  }

  template <class T>
  T wait(Task<T> task) {
    run_until([&] { return !task.pending(); });
    return task.get();
  }

  virtual std::unique_ptr<store::BlockLog> open_log() {
    return store::open_journal(disk->folder(), segment_bytes);
  }

  // Whatever was running ends as if it was killed.
  void start() {
    kill();
    broker = wait(Broker::open(open_log(), options));
    session.emplace(*broker);
  }

  void kill() {
    session.reset();
    broker.reset();
  }

  void cut_power_and_start(uint64_t seed = 0) {
    disk->cut_power_after(0);
    kill();
    disk->restore_power(seed);
    start();
  }

  static Message message(std::string_view destination, std::string_view body) {
    return {.destination = Destination::parse(destination), .body = Bytes(body)};
  }

  void send(std::string_view destination, std::string_view body) {
    wait(session->send(message(destination, body)));
  }

  std::unique_ptr<Inbox> subscribe(std::string_view destination, ConsumerOptions wanted = {}) {
    auto inbox = std::make_unique<Inbox>();
    wanted.destination = Destination::parse(destination);
    wanted.deliver = [&got = inbox->deliveries](const Delivery& one) { got.push_back(one); };
    wanted.caught_up = [&flag = inbox->caught_up] { flag = true; };
    inbox->consumer = session->subscribe(std::move(wanted));
    return inbox;
  }

  // All that it has been given, once there is no more.
  Bodies settled(Inbox& inbox) {
    inbox.caught_up = false;
    inbox.consumer->resume();
    run_until([&] { return inbox.caught_up; });
    return inbox.bodies();
  }

  Bodies browse(std::string_view queue) {
    return settled(
        *subscribe(queue, {.mode = ConsumerOptions::Mode::browse, .prefetch = SIZE_MAX}));
  }

  Bodies drain(std::string_view queue) {
    const auto inbox = subscribe(queue, {.prefetch = SIZE_MAX});
    Bodies bodies = settled(*inbox);
    for (const Delivery& delivery : inbox->deliveries) inbox->consumer->ack(delivery.tag);
    return bodies;
  }

  Loop loop;
  std::shared_ptr<void> entered = loop.enter();
  std::unique_ptr<store::FakeDisk> disk = std::make_unique<store::FakeDisk>();
  BrokerOptions options;
  std::unique_ptr<Broker> broker;
  std::optional<Session> session;
};

}  // namespace caravan::broker
