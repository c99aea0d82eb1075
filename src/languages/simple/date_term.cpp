#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "languages/date_format.h"
#include "languages/numbers.h"
#include "languages/simple/names.h"
#include "languages/simple/places.h"
#include "languages/simple/syntax.h"

namespace caravan::simple {
namespace {

std::string_view take_part(std::string_view& rest) {
  const std::string_view part = rest.substr(0, find_first_plain(rest, ":"));
  rest.remove_prefix(part.size());
  take(rest, ":");
  return part;
}

// Removes what follows the name in "now+1h30m-100", and adds it up.
int64_t take_offsets(std::string_view& command) {
  int64_t total = 0;
  for (size_t sign = 0; (sign = command.find_last_of("+-")) != npos;) {
    const auto length = parse_duration(command.substr(sign + 1));
    if (!length) break;
    total = add_exactly(total, command[sign] == '+' ? length->count() : -length->count());
    command = command.substr(0, sign);
  }
  return total;
}

TermPtr moment(Parser& parser, std::string_view command) {
  if (command == "now" || command == "millis") {
    return computed([](const Exchange& /*exchange*/) { return epoch_milliseconds(); });
  }
  if (command == "file") return header(literal("CamelFileLastModified"));
  if (command == "exchangeCreated") {
    parser.java_only(command, "the time when an exchange was created",
                     "keep ${date:now} in a property at the start of the route");
    return literal({});
  }
  for (const char* place : {"header.", "in.header.", "exchangeProperty.", "variable."}) {
    if (command.starts_with(place)) return named(parser, command);
  }
  throw parser.fault(command, fmt::format("there is no time '{}'", printable(command, 40)))
      .hint("write now, file, header.NAME, exchangeProperty.NAME or variable.NAME");
}

}  // namespace

TermPtr date_term(Parser& parser, std::string_view source, bool with_zone) {
  std::string_view command = take_part(source);
  const int64_t offset = take_offsets(command);
  const auto time = [term = moment(parser, command), offset,
                     name = std::string(command)](const Exchange& exchange) {
    const Value value = term->evaluate(exchange);
    if (!value.is_number() && value.kind() != Value::Kind::time) {
      throw error(Code::bad_message, "{} is {}, not a date", name, value.kind_name())
          .as("java.lang.IllegalArgumentException");
    }
    return add_exactly(value.to_integer(), offset);
  };
  const TermPtr zone = parser.text(with_zone ? take_part(source) : source.substr(0, 0));
  if (source.empty()) {
    return computed([time, plain = command == "millis"](const Exchange& exchange) {
      return plain ? Value(time(exchange)) : Value::time(time(exchange));
    });
  }

  const TermPtr pattern = parser.text(source);
  if (pattern->constant() == nullptr || zone->constant() == nullptr) {
    return computed([time, pattern, zone](const Exchange& exchange) {
      return DateFormat(pattern->evaluate(exchange).to_bytes(), zone->evaluate(exchange).to_bytes())
          .format(time(exchange));
    });
  }
  try {
    const DateFormat format(pattern->constant()->to_bytes(), zone->constant()->to_bytes());
    return computed(
        [time, format](const Exchange& exchange) { return format.format(time(exchange)); });
  } catch (const Error& problem) {
    throw parser.fault(source, problem.message()).hint(problem.hint());
  }
}

}  // namespace caravan::simple
