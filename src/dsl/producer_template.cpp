#include "caravan/producer_template.h"

#include <condition_variable>
#include <mutex>

#include "engine/runtime.h"

namespace caravan {
namespace {

Value body_or_throw(Exchange result) {
  if (result.error) throw *result.error;
  return std::move(result.body);
}

Exchange exchange_of(Value body, const Map& headers, Pattern pattern) {
  Exchange exchange{.body = std::move(body), .pattern = pattern};
  exchange.headers.set_all(headers);
  return exchange;
}

}  // namespace

// Bounds the messages under way.
struct ProducerTemplate::Credit {
  static constexpr size_t most = 16'384;

  void take() {
    std::unique_lock lock(mutex);
    if (open >= most) returned.wait(lock, [&] { return open <= most / 2; });
    ++open;
  }
  void give_back() {
    const std::lock_guard lock(mutex);
    if (--open == most / 2) returned.notify_all();
  }

  std::mutex mutex;
  std::condition_variable returned;
  size_t open = 0;
};

ProducerTemplate::ProducerTemplate(Runtime& runtime)
    : runtime_(&runtime), credit_(std::make_shared<Credit>()) {}

void ProducerTemplate::send(const std::string& uri, Value body, const Map& headers) const {
  body_or_throw(send(uri, exchange_of(std::move(body), headers, Pattern::in_only)));
}

Value ProducerTemplate::request(const std::string& uri, Value body, const Map& headers) const {
  return body_or_throw(send(uri, exchange_of(std::move(body), headers, Pattern::in_out)));
}

std::future<Exchange> ProducerTemplate::send_async(const std::string& uri,
                                                   Exchange exchange) const {
  const auto result = std::make_shared<std::promise<Exchange>>();
  std::future<Exchange> future = result->get_future();
  credit_->take();
  try {
    runtime_->send(uri, std::move(exchange), [result, credit = credit_](Exchange ended) {
      result->set_value(std::move(ended));
      credit->give_back();
    });
  } catch (...) {
    credit_->give_back();
    throw;
  }
  return future;
}

}  // namespace caravan
