#pragma once

#include "components/jms/link.h"
#include "engine/compiler.h"

namespace caravan::jms {

struct Options {
  enum class ReplyQueue : uint8_t { temporary, shared, exclusive };

  FeedOptions feed;  // Its destination is the producer's too.
  bool trusts_headers = false;
  bool ignores_reply_to = false;
  std::string reply_to;

  int concurrency = 1;
  bool transacted = false;
  bool transfers_failures = false;
  int redeliveries = 6;
  Duration redelivery_delay = 1s;

  bool persistent = true;
  int priority = 4;
  Duration time_to_live = -1ms;
  Duration delivery_delay = -1ms;
  bool preserves_qos = false;
  std::optional<Pattern> pattern;
  ReplyQueue reply_queue = ReplyQueue::shared;
  Duration request_timeout = 20s;
};

StepPtr make_producer(Compiler& compiler, std::shared_ptr<Link> link, Options options);
ConsumerPtr make_consumer(Compiler& compiler, std::shared_ptr<Link> link, Options options);

// "queue:a", "topic:a", ActiveMQ's "queue://a", or a queue's bare name.
broker::Destination parse_destination(std::string_view text);

}  // namespace caravan::jms
