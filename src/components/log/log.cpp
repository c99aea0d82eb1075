#include "base/log.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/compiler.h"
#include "engine/java_types.h"
#include "engine/plain_step.h"
#include "engine/plan.h"

namespace caravan {
namespace {

bool is_secret(std::string_view name) {
  const std::string lower = to_lower(name);
  constexpr std::string_view words[] = {"password",      "passphrase", "secret",  "token",
                                        "authorization", "apikey",     "api-key", "cookie"};
  return std::ranges::any_of(
      words, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

// Sorted by name, as Camel shows them.
std::string show(const Map& map) {
  std::vector<Map::Entry> entries(map.begin(), map.end());
  std::ranges::sort(entries, {}, [](const Map::Entry& entry) { return entry.key.view(); });
  Map shown;
  for (const auto& [name, value] : entries) shown.set(name, is_secret(name) ? "xxxxxx" : value);
  return Value(shown).to_string();
}

struct LogFormat {
  bool operator==(const LogFormat&) const = default;

  std::string body_of(const Exchange& exchange) const {
    if (exchange.body.is_null()) return "[Body is null]";
    // Only what is shown is read, however large the stream.
    std::string text;
    const auto reader = exchange.body.read();
    const size_t limit = max_chars > 0 ? max_chars : Value::max_in_memory;
    for (Bytes piece; text.size() <= limit && !(piece = reader->next()).empty();)
      text += piece.view().substr(0, limit + 1);
    if (text.size() > limit) text = text.substr(0, limit) + "...";
    if (one_line && !plain) std::erase(text, '\n');
    return text;
  }

  std::string format(const Exchange& exchange) const {
    if (plain) return exchange.body.is_null() ? "" : body_of(exchange);
    std::string text;
    const auto add = [&](std::string_view label, std::string_view value) {
      text += multiline ? "\n" : text.empty() ? "" : ", ";
      text.append(label).append(": ").append(value);
    };
    if (all || id) add("Id", exchange.id());
    if (all || route) add("RouteId", route_id);
    if (all || pattern)
      add("ExchangePattern", exchange.pattern == Pattern::in_out ? "InOut" : "InOnly");
    if (all || properties || all_properties) add("Properties", show(exchange.properties));
    if (all || variables) add("Variables", show(exchange.variables));
    if (all || headers) add("Headers", show(exchange.headers));
    if (all || body_type) {
      const std::string_view type = java_class_of(exchange.body);
      add("BodyType", type.starts_with("java.lang.") ? type.substr(10) : type);
    }
    if (all || body) add("Body", body_of(exchange));
    if (exchange.caught && (all || exception || caught_exception)) {
      add("CaughtExceptionType", exchange.caught->java_class());
      add("CaughtExceptionMessage", exchange.caught->message());
    }
    return "Exchange[" + text + (multiline ? "\n]" : "]");
  }

  std::string route_id;
  bool all = false;
  bool id = false;
  bool route = false;
  bool pattern = false;
  bool properties = false;
  bool all_properties = false;
  bool variables = false;
  bool headers = false;
  bool body_type = true;
  bool body = true;
  bool exception = false;
  bool caught_exception = false;
  bool multiline = false;
  bool one_line = true;
  bool plain = false;
  int max_chars = 10'000;
};

// Logs a count and a rate, in place of each message.
struct Throughput {
  std::optional<std::string> count() {
    const auto now = Clock::now();
    if (total++ == 0) since = now;
    const bool due = size > 0 ? total % size == 0 : now - since >= interval;
    if (!due) return std::nullopt;
    const double seconds = std::chrono::duration<double>(now - std::exchange(since, now)).count();
    const auto group = static_cast<double>(total - std::exchange(reported, total));
    return fmt::format("Received: {} messages so far, {:.0f} a second", total,
                       seconds > 0 ? group / seconds : 0);
  }

  int64_t size = 0;
  Duration interval = 0ms;
  int64_t total = 0;
  int64_t reported = 0;
  Clock::time_point since;
};

struct LogEndpoint final : EndpointDefinition {
  void describe(OptionTable& table) override {
    table.add("loggerName", name, "Its source in the log.").required().shorthand();
    table.add("level", level, {"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "OFF"}, "Its level.");
    table.add("plain", format.plain, "Show the body alone.");
    table.add("showAll", format.all, "Show everything.");
    table.add("showExchangeId", format.id, "Show the exchange's id.");
    table.add("showRouteId", format.route, "Show the route's id.");
    table.add("showExchangePattern", format.pattern, "Show InOnly or InOut.");
    table.add("showProperties", format.properties, "Show the properties.");
    table.add("showAllProperties", format.all_properties, "The same.");
    table.add("showVariables", format.variables, "Show the variables.");
    table.add("showHeaders", format.headers, "Show the headers. Passwords and tokens are masked.");
    table.add("showBodyType", format.body_type, "Show the body's type.");
    table.add("showBody", format.body, "Show the body.");
    table.add("showException", format.exception, "Show the error that was caught.");
    table.add("showCaughtException", format.caught_exception, "The same.");
    table.add("multiline", format.multiline, "Put each part on its own line.");
    table.add("skipBodyLineSeparator", format.one_line, "Leave out the body's line breaks.");
    table.add("maxChars", format.max_chars, "Cut the body here; 0 is never.");
    table
        .add("groupSize", throughput.size,
             "Log only a count and rate, after each so many messages.")
        .at_least(0);
    table.add("groupInterval", throughput.interval, "The same, at most this often.").at_least(0);
    table.ignore(
        "marker logMask showStreams showCachedStreams showFiles showFuture showStackTrace "
        "showRouteGroup "
        "style groupDelay groupActiveOnly sourceLocationLoggerName");
    table.needs_java("exchangeFormatter");
  }

  StepPtr producer(Compiler& compiler) override {
    compiler.plan().waits = false;
    if (throughput.size > 0 || throughput.interval > 0ms) {
      return step_from(
          [counter = throughput, source = name, at = level](Exchange& /*exchange*/) mutable {
            if (const auto line = counter.count()) log::write(at, source, *line);
          });
    }
    // Camel shows the pattern only until an option shapes the line.
    if (format == LogFormat{}) format.pattern = true;
    format.route_id = compiler.route_id();
    return step_from([shown = format, source = name, at = level](Exchange& exchange) {
      if (log::enabled(at)) log::write(at, source, shown.format(exchange));
    });
  }

  std::string name;
  log::Level level = log::Level::info;
  LogFormat format;
  Throughput throughput;
};

}  // namespace

void add_log_component(Catalog& catalog) {
  catalog.components.add<LogEndpoint>("log", "Writes each message to the log.");
}

}  // namespace caravan
