#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "broker/control/commands.h"
#include "broker/control/protocol.h"
#include "cli/command.h"
#include "io/loop.h"

namespace caravan {
namespace {

using broker::control::Client;

struct QueueArguments {
  std::string data_dir = ".caravan";
  std::string queue;
  std::string selector;
  uint64_t limit = 0;
  bool json = false;
  bool lines = false;
  std::vector<std::string> bodies;
  std::vector<std::string> properties;
};

Value request(const char* command, const QueueArguments& arguments) {
  return Map{{"command", command},
             {"queue", arguments.queue},
             {"selector", arguments.selector},
             {"limit", arguments.limit != 0 ? Value(arguments.limit) : Value()}};
}

void print_json(const Value& row) { print(row.to_json().str() + '\n'); }

std::string messages(int64_t count) {
  return fmt::format("{} message{}", count, count == 1 ? "" : "s");
}

Task<int> list(Client& client, const QueueArguments& arguments) {
  if (!arguments.json)
    print(fmt::format("{:>10} {:>14} {:>9}  NAME\n", "MESSAGES", "BYTES", "CONSUMERS"));
  co_await client.ask(request("list", arguments), [&](const Value& row) {
    if (arguments.json) return print_json(row);
    std::string name = row["name"].to_string();
    if (!row["subscription"].is_null())
      name = fmt::format("topic://{} ({})", name, row["subscription"].to_string());
    print(fmt::format("{:>10} {:>14} {:>9}  {}\n", row["messages"].to_integer(),
                      row["bytes"].to_integer(), row["consumers"].to_integer(),
                      printable(name, broker::Destination::max_name)));
  });
  co_return 0;
}

// Appends some standard input. False at its end.
bool read_more(std::string& input) {
  if (input.size() > Value::max_in_memory)
    throw Error(Code::bad_message, "the message is too large");
  std::string piece(size_t{1} << 20, '\0');
  const ssize_t count = read(STDIN_FILENO, piece.data(), piece.size());
  if (count < 0) throw os_error(errno, "cannot read standard input");
  input.append(piece.data(), count);
  return count > 0;
}

// Removes the lines that are whole, and gives those that are not empty.
List take_lines(std::string& input, size_t searched) {
  List lines;
  const size_t last = std::string_view(input).substr(searched).rfind('\n');
  if (last == std::string_view::npos) return lines;
  for (std::string_view line : split(std::string_view(input).substr(0, searched + last), '\n')) {
    if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!line.empty()) lines.push_back(Value::bytes(Bytes(line)));
  }
  input.erase(0, searched + last + 1);
  return lines;
}

Task<int> send(Client& client, const QueueArguments& arguments) {
  Map properties;
  for (const std::string& property : arguments.properties) {
    const size_t equals = property.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw Error(Code::bad_config, "--property takes NAME=VALUE");
    properties.set(property.substr(0, equals), property.substr(equals + 1));
  }
  if (arguments.lines && !arguments.bodies.empty()) {
    throw Error(Code::bad_config, "--lines reads standard input, so it takes no BODY");
  }
  int64_t sent = 0;
  const auto send_all = [&](const List& bodies) {
    return client.ask(Map{{"command", "send"},
                          {"destination", arguments.queue},
                          {"bodies", bodies},
                          {"properties", properties}},
                      [&](const Value& row) { sent += row["count"].to_integer(); });
  };

  std::string input;
  try {
    if (!arguments.bodies.empty()) {
      co_await send_all(List({arguments.bodies.begin(), arguments.bodies.end()}));
    } else if (arguments.lines) {
      for (bool more = true; more;) {
        const size_t searched = input.size();
        more = read_more(input);
        if (!more) input += '\n';
        const List lines = take_lines(input, searched);
        // Each batch is a transaction, and those are bounded.
        for (auto rest = lines.items(); !rest.empty();) {
          const auto batch = rest.first(std::min<size_t>(rest.size(), 4096));
          co_await send_all(List(std::vector(batch.begin(), batch.end())));
          rest = rest.subspan(batch.size());
        }
      }
    } else {
      while (read_more(input)) continue;
      co_await send_all({Value::bytes(Bytes(std::move(input)))});
    }
  } catch (const Error& cause) {
    throw sent == 0 ? cause : cause.during("after sending " + messages(sent));
  }
  log::info("queue", "sent {}", messages(sent));
  co_return 0;
}

Task<int> browse(Client& client, const QueueArguments& arguments) {
  co_await client.ask(request("browse", arguments), print_json);
  co_return 0;
}

Task<int> purge(Client& client, const QueueArguments& arguments) {
  co_await client.ask(request("purge", arguments), [](const Value& row) {
    log::info("queue", "purged {}", messages(row["count"].to_integer()));
  });
  co_return 0;
}

Task<int> replay(Client& client, const QueueArguments& arguments) {
  int64_t skipped = 0;
  co_await client.ask(request("replay", arguments), [&](const Value& row) {
    log::info("queue", "replayed {}", messages(row["count"].to_integer()));
    skipped = row["skipped"].to_integer();
  });
  if (skipped > 0)
    log::error("queue", "left {} with no lasting place to go back to", messages(skipped));
  co_return skipped > 0 ? 1 : 0;
}

using Action = Task<int>(Client&, const QueueArguments&);

std::pair<Command, QueueArguments&> add(const Command& parent, const char* name, const char* help,
                                        Action* action) {
  const Command command = parent.add(name, help);
  auto& arguments = command.keep<QueueArguments>();
  command.option("--data-dir", arguments.data_dir, "DIR", "The data directory, in use or not.");
  command.action([&arguments, action] {
    return run_task([&]() -> Task<int> {
      Client client(arguments.data_dir);
      co_await client.open(action == send);
      const int status = co_await action(client, arguments);
      co_await client.close();
      co_return status;
    });
  });
  return {command, arguments};
}

void add_choice(const Command& command, QueueArguments& arguments, bool has_limit) {
  auto queue = command.option("QUEUE", arguments.queue, "NAME", "The queue.");
  if (arguments.queue.empty()) queue.required();
  command.option("--selector", arguments.selector, "CONDITION",
                 "Only messages that match this JMS selector.");
  if (has_limit) command.option("--limit", arguments.limit, "N", "At most this many messages.");
}

}  // namespace

void add_queue_command(const Command& parent) {
  const Command queue = parent.add("queue", "Look at and change the queues of a data directory.");

  const auto [lister, listed] =
      add(queue, "list", "Show the queues and durable subscriptions.", list);
  lister.flag("--json", listed.json, "One JSON object a line, with all counts.");

  const auto [sender, sent] = add(queue, "send", "Send persistent messages.", send);
  sender.option("QUEUE", sent.queue, "NAME", "The queue, or topic://NAME.").required();
  sender.option("BODY", sent.bodies, "TEXT", "A message each. With none, standard input is one.");
  sender.flag("--lines", sent.lines, "Send each line of standard input that is not empty.");
  sender.option("--property", sent.properties, "NAME=VALUE", "Set a property on each message.");

  const auto [browser, browsed] =
      add(queue, "browse", "Print messages as JSON lines, and leave them.", browse);
  add_choice(browser, browsed, true);

  const auto [purger, purged] =
      add(queue, "purge", "Delete the messages that no consumer holds.", purge);
  add_choice(purger, purged, false);

  const auto [replayer, replayed] =
      add(queue, "replay", "Move failed or dead messages back to where they came from.", replay);
  replayed.queue = broker::control::failed_queue;
  add_choice(replayer, replayed, true);
}

}  // namespace caravan
