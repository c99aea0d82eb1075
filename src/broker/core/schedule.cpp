#include "broker/core/schedule.h"

#include "base/error.h"
#include "base/text.h"
#include "broker/core/index.h"

namespace caravan::broker {
namespace {

constexpr std::string_view prefix = "AMQ_SCHEDULED_";

int64_t number_in(const Property& property, int64_t least) {
  const auto number = parse_integer(trim(property.value.to_string()));
  if (number && *number >= least && *number < Entry::latest_time) return *number;
  throw error(Code::bad_message, "{} must be a whole number, at least {}", property.name, least);
}

}  // namespace

Schedule Schedule::of(const Message& message) {
  Schedule schedule;
  for (const Property& property : message.properties) {
    if (!property.name.starts_with(prefix)) continue;
    schedule.is_set = true;
    if (property.name == scheduled_delay) {
      schedule.delay = number_in(property, 0);
    } else if (property.name == scheduled_period) {
      schedule.period = number_in(property, 0);
    } else if (property.name == scheduled_repeat) {
      schedule.repeat = number_in(property, -1);
    } else {
      throw error(Code::bad_message, "{} is not supported; use {}, {} and {}",
                  printable(property.name), scheduled_delay, scheduled_period, scheduled_repeat);
    }
  }
  return schedule;
}

Schedule Schedule::take_from(Message& message) {
  const Schedule schedule = of(message);
  std::erase_if(message.properties,
                [](const Property& property) { return property.name.starts_with(prefix); });
  return schedule;
}

}  // namespace caravan::broker
