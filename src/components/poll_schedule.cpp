#include "components/poll_schedule.h"

#include "base/log.h"
#include "engine/lane.h"
#include "flow/backoff.h"
#include "io/timer.h"

namespace caravan {

void PollSchedule::describe(OptionTable& table) {
  table.add("initialDelay", initial_delay, "The wait before the first poll.").consumer_only();
  table.add("delay", delay, "The wait between polls.").consumer_only();
  table
      .add("timeUnit", unit, {"MILLISECONDS", "SECONDS", "MINUTES", "HOURS", "DAYS"},
           "The unit of both.")
      .consumer_only();
  table.add("useFixedDelay", fixed_delay, "Count the wait from the end of a poll, not its start.")
      .consumer_only();
  table.add("greedy", greedy, "Poll again at once after finding messages.").consumer_only();
  table.add("repeatCount", repeat_count, "End after this many polls; 0 is never.")
      .at_least(0)
      .consumer_only();
  table.ignore(
      "runLoggingLevel scheduledExecutorService backoffMultiplier backoffIdleThreshold "
      "backoffErrorThreshold");
  table.needs_java("pollStrategy");
}

Task<> PollSchedule::run(std::string source, Poll poll) const {
  constexpr int64_t scales[] = {1, 1000, 60'000, 3'600'000, 86'400'000};
  const int64_t scale = scales[static_cast<size_t>(unit)];
  if (initial_delay > 0ms) {
    const Lane::Busy busy;  // A source that has not yet looked is not idle.
    co_await sleep(initial_delay * scale);
  }
  Backoff backoff(200ms, 10s);
  for (int64_t count = 1;;) {
    const auto began = Clock::now();
    Clock::duration pause = delay * scale;
    try {
      const size_t found = co_await poll(count == repeat_count);
      if (count++ == repeat_count) co_return;
      backoff.reset();
      if (!fixed_delay) pause -= Clock::now() - began;
      if (greedy && found > 0) pause = 0ms;
    } catch (const Error& failure) {
      if (failure.code() != Code::unavailable && failure.code() != Code::timeout) throw;
      log::warn(source, "cannot poll, trying again: {}", failure.message());
      pause = backoff.next();
    }
    co_await sleep(pause);
  }
}

}  // namespace caravan
