#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <atomic>

#include "base/text.h"

namespace caravan::log {
namespace {

std::atomic<Level> threshold = Level::info;

spdlog::sinks::sink& sink() {
  // Never destroyed: other threads may still log while the process exits.
  static auto* const instance = [] {
    auto* made = new spdlog::sinks::stderr_color_sink_mt;
    made->set_pattern("%Y-%m-%d %H:%M:%S.%e %^%-7l%$ %n: %v");
    return made;
  }();
  return *instance;
}

}  // namespace

void set_level(Level level) { threshold = level; }

bool enabled(Level level) {
  return level >= threshold.load(std::memory_order_relaxed) && level != Level::off;
}

void write(Level level, std::string_view source, std::string_view text) {
  if (!enabled(level)) return;
  std::string safe;
  const char* separator = "";
  for (std::string_view line : split(text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    safe.append(std::exchange(separator, "\n  ")).append(printable(line, line.size()));
  }
  sink().log({source, static_cast<spdlog::level::level_enum>(level), safe});
}

}  // namespace caravan::log
