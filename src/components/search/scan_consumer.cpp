#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "clients/search/scan.h"
#include "components/search/search.h"
#include "engine/inlet.h"

namespace caravan::search {
namespace {

class ScanConsumer final : public Consumer {
 public:
  ScanConsumer(std::shared_ptr<Cluster> cluster, EndpointOptions options)
      : cluster_(std::move(cluster)), options_(std::move(options)) {}

  Task<> run(Inlet& inlet) override {
    scan_.emplace(cluster_->client(),
                  ScanOptions{options_.index,
                              options_.query.is_null() ? Map() : Map{{"query", options_.query}},
                              static_cast<size_t>(options_.scroll_size), options_.keep_alive});
    Task<std::vector<Hit>> coming = next_page(inlet);
    for (std::vector<Hit> page; !(page = co_await coming).empty();) {
      coming = next_page(inlet);
      for (const Hit& hit : page) {
        if (!inlet.has_room()) co_await inlet.room();
        inlet.submit(message_for(hit), {});
      }
    }
  }

  Task<> stop() override {
    if (scan_) co_await scan_->close();
  }

 private:
  Task<std::vector<Hit>> next_page(const Inlet& inlet) {
    for (Backoff backoff;;) {
      const Duration pause = backoff.next();
      try {
        co_return co_await scan_->next();
      } catch (const Error& failure) {
        const Error placed = failure.during("cannot scan " + printable(options_.index));
        if (failure.code() != Code::unavailable) throw placed;
        log::warn(inlet.route(), "trying again in {}: {}", format_duration(pause),
                  placed.message());
      }
      co_await sleep(pause);
    }
  }

  static Exchange message_for(const Hit& hit) {
    Exchange exchange{hit.source.empty() ? Value() : Value::text(hit.source)};
    exchange.headers.reserve(4);
    exchange.headers.set(Bytes::fixed(id_header), Value::text(hit.id));
    exchange.headers.set(Bytes::fixed(index_header), Value::text(hit.index));
    exchange.headers.set(Bytes::fixed("indexType"), Value::text(Bytes::fixed("_doc")));
    if (!hit.routing.empty())
      exchange.headers.set(Bytes::fixed(routing_header), Value::text(hit.routing));
    exchange.properties.set(Bytes::fixed(scanned_property), Value::text(hit.index));
    return exchange;
  }

  std::shared_ptr<Cluster> cluster_;
  EndpointOptions options_;
  std::optional<Scan> scan_;
};

}  // namespace

ConsumerPtr make_scan_consumer(std::shared_ptr<Cluster> cluster, EndpointOptions options) {
  return std::make_shared<ScanConsumer>(std::move(cluster), std::move(options));
}

}  // namespace caravan::search
