#pragma once

#include <deque>
#include <functional>
#include <string>

#include "broker/broker.h"
#include "io/connection.h"

namespace caravan::broker {

// A connection's answers. They leave in order, each once what it confirms is synced.
class Replies {
 public:
  // `refuse` is told if a sync fails. The answers that waited for it are dropped.
  Replies(Broker& broker, Connection& connection, std::function<void(const Error&)> refuse)
      : broker_(broker), connection_(connection), refuse_(std::move(refuse)) {}

  // Append the answer to this, at once.
  std::string& after(Mark mark);
  // Waits until all have gone to the connection, or were dropped.
  Task<> flush();

 private:
  Task<> send_when_synced();

  Broker& broker_;
  Connection& connection_;
  const std::function<void(const Error&)> refuse_;
  std::deque<std::pair<Mark, std::string>> waiting_;
  Signal emptied_;
  Task<> sending_;
};

}  // namespace caravan::broker
