#include "io/timer.h"

#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/inlet.h"
#include "io/loop.h"
#include "languages/date_format.h"

namespace caravan {
namespace {

struct TimerOptions {
  std::string name;
  Duration period = 1s;
  Duration delay = 1s;
  int64_t repeat_count = 0;
  bool fixed_rate = false;
  bool includes_metadata = false;
  Pattern pattern = Pattern::in_only;
  std::optional<int64_t> first_time;
};

class TimerConsumer final : public Consumer {
 public:
  explicit TimerConsumer(TimerOptions options) : options_(std::move(options)) {}

  Task<> run(Inlet& inlet) override {
    const bool flat_out = options_.delay < 0ms;
    auto next =
        Clock::now() + (options_.first_time ? Duration(*options_.first_time - epoch_milliseconds())
                                            : options_.delay);
    for (int64_t count = 1;; ++count) {
      if (!flat_out) co_await sleep(next - Clock::now());
      if (flat_out && count % 512 == 0) co_await breathe();
      co_await inlet.room();
      if (!flat_out) next = (options_.fixed_rate ? next : Clock::now()) + options_.period;
      inlet.submit(tick(count), {});
      if (count == options_.repeat_count || (!flat_out && options_.period <= 0ms)) co_return;
    }
  }

 private:
  Exchange tick(int64_t count) const {
    Exchange exchange{.pattern = options_.pattern};
    if (!options_.includes_metadata) return exchange;
    const int64_t now = epoch_milliseconds();
    exchange.properties = {{"CamelTimerCounter", count},
                           {"CamelTimerName", options_.name},
                           {"CamelTimerPeriod", options_.period.count()},
                           {"CamelTimerFiredTime", Value::time(now)}};
    exchange.headers.set("CamelTimerFiredTime", Value::time(now));
    exchange.headers.set("CamelMessageTimestamp", now);
    return exchange;
  }

  TimerOptions options_;
};

struct TimerEndpoint final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("timerName", options.name, "Its name.").required().shorthand();
    table.add("period", options.period, "The time between messages; 0 sends one only.");
    table.add(
        "delay", options.delay,
        "The wait before the first. If negative, all are sent as fast as the route takes them.");
    table.add("repeatCount", options.repeat_count, "End after this many; 0 is never.");
    table.add("fixedRate", options.fixed_rate, "Catch up after falling behind.");
    table.add("includeMetadata", options.includes_metadata,
              "Set CamelTimerCounter, CamelTimerFiredTime and their like.");
    table.add("time", time, "When to send the first, as yyyy-MM-dd HH:mm:ss.");
    table.add("pattern", time_pattern, "Another date pattern for `time`.");
    table.add("exchangePattern", options.pattern, {"InOnly", "InOut"},
              "Whether endpoints await replies.");
    table.ignore("daemon");
  }

  ConsumerPtr consumer(Compiler& /*compiler*/) override {
    if (time_pattern.empty())
      time_pattern =
          time.find('T') != std::string::npos ? "yyyy-MM-dd'T'HH:mm:ss" : "yyyy-MM-dd HH:mm:ss";
    if (!time.empty()) options.first_time = DateFormat(time_pattern).parse(time);
    return std::make_shared<TimerConsumer>(options);
  }

  TimerOptions options;
  std::string time;
  std::string time_pattern;
};

}  // namespace

void add_timer_component(Catalog& catalog) {
  catalog.components.add<TimerEndpoint>("timer", "Sends empty messages at intervals.");
}

}  // namespace caravan
