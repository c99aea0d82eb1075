#pragma once

#include <functional>

#include "base/clock.h"
#include "base/task.h"
#include "model/option_table.h"

namespace caravan {

// When a polling consumer polls, by Camel's options for that.
struct PollSchedule {
  enum class TimeUnit : uint8_t { milliseconds, seconds, minutes, hours, days };
  // `last` says that no poll will follow. Gives how many messages it found.
  using Poll = std::function<Task<size_t>(bool last)>;

  void describe(OptionTable& table);
  // Returns after repeatCount polls, if that is set. An outage is logged, and that poll repeated.
  Task<> run(std::string source, Poll poll) const;

  Duration initial_delay = 1s;
  Duration delay = 500ms;
  TimeUnit unit = TimeUnit::milliseconds;
  bool fixed_delay = true;
  bool greedy = false;
  int64_t repeat_count = 0;
};

}  // namespace caravan
