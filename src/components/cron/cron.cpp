// cron: and scheduler:, which send empty messages as timer: does.

#include <array>
#include <bitset>
#include <ctime>

#include "base/error.h"
#include "base/text.h"
#include "components/poll_schedule.h"
#include "engine/catalog.h"
#include "engine/inlet.h"
#include "io/timer.h"

namespace caravan {
namespace {

// Seconds, minutes, hours, day of the month, month, day of the week, in local time. As in Quartz,
// which Camel uses, Sunday is 1.
class Schedule {
 public:
  explicit Schedule(const std::string& text) {
    std::vector<std::string> words;
    for (const std::string_view word : split(text, ' ')) {
      if (!word.empty()) words.push_back(to_upper(word));
    }
    if (words.size() == 5) words.insert(words.begin(), "0");
    if (words.size() == 7 && words.back() == "*") words.pop_back();
    if (words.size() != 6)
      throw Error(Code::bad_config, "a schedule has 5 or 6 fields, such as `0 0/5 * * * ?`");
    for (size_t field = 0; field < 6; ++field) {
      for (const std::string_view term : split(words[field], ',')) allow(field, term);
    }
    next_after(std::time(nullptr));
  }

  time_t next_after(time_t now) const {
    constexpr time_t horizon = time_t{30} * 366 * 86400;
    for (time_t at = now + 1; at < now + horizon;) {
      tm parts{};
      localtime_r(&at, &parts);
      const bool hour = allowed_[2][parts.tm_hour] && allowed_[3][parts.tm_mday] &&
                        allowed_[4][parts.tm_mon + 1] && allowed_[5][parts.tm_wday + 1];
      if (hour && allowed_[1][parts.tm_min] && allowed_[0][parts.tm_sec]) return at;
      at += !hour                        ? 3600 - 60 * parts.tm_min - parts.tm_sec
            : !allowed_[1][parts.tm_min] ? 60 - parts.tm_sec
                                         : 1;
    }
    throw Error(Code::bad_config, "the schedule never comes");
  }

 private:
  void allow(size_t field, std::string_view term) {
    constexpr std::pair<int64_t, int64_t> bounds[] = {{0, 59}, {0, 59}, {0, 23},
                                                      {1, 31}, {1, 12}, {1, 7}};
    const auto [least, most] = bounds[field];
    const auto number = [&](std::string_view word, int64_t low) {
      const std::string_view names = field == 4 ? "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"
                                     : field == 5 ? "SUN MON TUE WED THU FRI SAT"
                                                  : "";
      const size_t named = word.size() == 3 ? names.find(word) : std::string_view::npos;
      const int64_t value = named != std::string_view::npos ? static_cast<int64_t>(named / 4 + 1)
                                                            : parse_integer(word).value_or(-1);
      if (value < low || value > most)
        throw error(Code::bad_config, "cannot read '{}' in the schedule", printable(term));
      return value;
    };
    const size_t slash = term.find('/');
    const std::string_view range = term.substr(0, slash);
    const size_t dash = range.find('-');
    const bool all = range == "*" || range == "?";
    const int64_t first = all ? least : number(range.substr(0, dash), least);
    const int64_t last = dash != std::string_view::npos ? number(range.substr(dash + 1), first)
                         : all || slash != std::string_view::npos ? most
                                                                  : first;
    const int64_t step = slash != std::string_view::npos ? number(term.substr(slash + 1), 1) : 1;
    for (int64_t value = first; value <= last; value += step) allowed_[field].set(value);
  }

  std::array<std::bitset<64>, 6> allowed_;
};

struct CronConsumer final : Consumer {
  explicit CronConsumer(const std::string& text) : schedule(text) {}

  Task<> run(Inlet& inlet) override {
    for (time_t last = 0;;) {
      last = schedule.next_after(std::max<time_t>(last, epoch_milliseconds() / 1000));
      // In short waits, since the wall clock may be set meanwhile.
      while (epoch_milliseconds() < last * 1000)
        co_await sleep(std::min<Duration>(Duration(last * 1000 - epoch_milliseconds()), 10s));
      co_await inlet.room();
      inlet.submit({}, {});
    }
  }

  Schedule schedule;
};

struct CronEndpoint final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("name", name, "Its name.").required().shorthand();
    table
        .add("schedule", schedule,
             "[second] minute hour day month weekday, in local time. Sunday is 1 or SUN.")
        .required();
  }
  ConsumerPtr consumer(Compiler& /*compiler*/) override {
    return std::make_shared<CronConsumer>(schedule);
  }
  std::string name;
  std::string schedule;
};

struct SchedulerConsumer final : Consumer {
  Task<> run(Inlet& inlet) override {
    return schedule.run(inlet.route(), [&inlet](bool) { return tick(inlet); });
  }
  static Task<size_t> tick(Inlet& inlet) {
    Exchange exchange;
    co_await inlet.call_in_turn(exchange);
    co_return 1;
  }
  PollSchedule schedule;
};

struct SchedulerEndpoint final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("name", name, "Its name.").required().shorthand();
    scheduler->schedule.describe(table);
    table.ignore("poolSize");
  }
  ConsumerPtr consumer(Compiler& /*compiler*/) override { return scheduler; }
  std::string name;
  std::shared_ptr<SchedulerConsumer> scheduler = std::make_shared<SchedulerConsumer>();
};

}  // namespace

void add_cron_component(Catalog& catalog) {
  catalog.components.add<CronEndpoint>("cron", "Sends empty messages at set times.");
  catalog.components.add<SchedulerEndpoint>(
      "scheduler", "Sends an empty message a while after the last has finished.");
}

}  // namespace caravan
