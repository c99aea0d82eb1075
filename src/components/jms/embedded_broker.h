#pragma once

#include <deque>
#include <map>

#include "broker/server.h"
#include "broker/session.h"
#include "components/jms/link.h"
#include "engine/compiler.h"

namespace caravan::jms {

// The broker in the data directory, on the first loop. It opens when something first needs it.
class EmbeddedBroker final : public Link {
 public:
  static std::shared_ptr<EmbeddedBroker> find(Compiler& compiler);
  explicit EmbeddedBroker(Runtime& runtime) : runtime_(runtime) {}

  // At load: a route uses it, so that a locked data directory fails the start.
  void require() { required_ = true; }
  bool is_open() const { return broker_ != nullptr; }
  // Woken once it is open.
  Signal opened;

  Task<> send(broker::Message message, const Ack* share) override;
  Task<std::unique_ptr<Feed>> subscribe(FeedOptions options) override;
  Task<broker::Destination> create_temporary_queue() override;
  Consumer::Origin origin() const override { return Consumer::Origin::embedded; }

  Task<> start() override;
  bool idle() const override;
  Task<> stop() override;

 private:
  class LocalFeed;

  Task<> open();
  // Waits until it is open and has room, after all who came earlier.
  Task<> admission(bool needs_room);
  bool admits(bool needs_room) const {
    return is_open() && entrance_.empty() && (!needs_room || broker_->has_room());
  }
  Task<> release_when_synced();
  broker::Session& session(const std::string& client_id = "");

  Runtime& runtime_;
  bool required_ = false;
  uint64_t changes_ = 0;  // Counts what routes did that could bring a consumer a message.
  std::unique_ptr<broker::Broker> broker_;
  std::unique_ptr<broker::Server> server_;
  std::map<std::string, broker::Session> sessions_;
  Turns entrance_;
  std::deque<std::pair<broker::Mark, Ack>> unsynced_;
  Task<> releaser_;
};

}  // namespace caravan::jms
