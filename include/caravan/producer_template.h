#pragma once

#include <future>
#include <memory>
#include <string>

#include "caravan/exchange.h"

namespace caravan {

class Runtime;

// Sends messages to endpoints from a program's own threads, never from within a route. It must not
// outlive its context.
class ProducerTemplate {
 public:
  explicit ProducerTemplate(Runtime& runtime);

  // These wait for the endpoint, and throw the Error if the message fails.
  void send(const std::string& uri, Value body, const Map& headers = {}) const;
  // Gives the reply's body.
  Value request(const std::string& uri, Value body, const Map& headers = {}) const;

  // Gives the exchange as it ended; a failure is in its `error`.
  Exchange send(const std::string& uri, Exchange exchange) const {
    return send_async(uri, std::move(exchange)).get();
  }
  // The same without waiting, unless thousands are under way. Messages to one endpoint keep their
  // order and share their writes, so this is much faster for many.
  std::future<Exchange> send_async(const std::string& uri, Exchange exchange) const;

 private:
  struct Credit;
  Runtime* runtime_;
  std::shared_ptr<Credit> credit_;
};

}  // namespace caravan
