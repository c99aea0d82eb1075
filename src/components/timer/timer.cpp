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
      if (!inlet.has_room()) co_await inlet.room();
      if (!flat_out) next = (options_.fixed_rate ? next : Clock::now()) + options_.period;
      inlet.submit(tick(count), {});
      if (count == options_.repeat_count || (!flat_out && options_.period <= 0ms)) co_return;
    }
  }

 private:
  // The maps change in place, unless an earlier message that is still running shares them.
  const Exchange& tick(int64_t count) {
    if (!options_.includes_metadata) return message_;
    message_.properties.set(Bytes::fixed("CamelTimerCounter"), count);
    const int64_t now = epoch_milliseconds();
    if (now == std::exchange(fired_, now)) return message_;
    message_.properties.set(Bytes::fixed("CamelTimerName"), options_.name);
    message_.properties.set(Bytes::fixed("CamelTimerPeriod"), options_.period.count());
    message_.properties.set(Bytes::fixed("CamelTimerFiredTime"), Value::time(now));
    message_.headers.set(Bytes::fixed("CamelTimerFiredTime"), Value::time(now));
    message_.headers.set(Bytes::fixed("CamelMessageTimestamp"), now);
    return message_;
  }

  TimerOptions options_;
  Exchange message_{.pattern = options_.pattern};
  int64_t fired_ = 0;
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
