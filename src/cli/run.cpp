#include <cmath>

#include "base/clock.h"
#include "base/log.h"
#include "cli/reload.h"
#include "cli/server_arguments.h"

namespace caravan {
namespace {

struct RunArguments : RouteArguments {
  broker::ServerOptions server;
  bool reloads = false;
  double max_seconds = 0;
  double max_idle_seconds = 0;
  double shutdown_seconds = 10;
};

Duration from_seconds(double seconds) {
  return Duration(std::llround(std::min(seconds, 1e9) * 1000));
}

int run(RunArguments& arguments) {
  Settings& settings = arguments.settings;
  settings.max_time = from_seconds(arguments.max_seconds);
  settings.max_idle_time = from_seconds(arguments.max_idle_seconds);
  settings.shutdown_timeout = from_seconds(arguments.shutdown_seconds);
  settings.listen = arguments.server.listen;
  settings.users_file = arguments.server.users_file;
  settings.allows_anonymous = arguments.server.allow_anonymous;
  settings.tls_certificate = arguments.server.tls.certificate_file;
  settings.tls_key = arguments.server.tls.key_file;
  settings.tls_client_authority = arguments.server.tls.trusted_file;
  settings.exits_when_stuck = true;
  settings.mock_history = 0;

  const auto began = Clock::now();
  const Report report = arguments.reloads ? run_reloading(arguments) : arguments.load()->run();
  log::write(report.ok() ? log::Level::info : log::Level::error, "caravan",
             fmt::format("took {} message{} in {:.2f}s; {} failed, {} unfinished", report.messages,
                         report.messages == 1 ? "" : "s",
                         std::chrono::duration<double>(Clock::now() - began).count(), report.failed,
                         report.unfinished));
  return report.ok() ? 0 : 1;
}

}  // namespace

void add_run_command(const Command& parent) {
  const Command command =
      parent.add("run", "Run routes until they are stopped or their input ends.");
  auto& arguments = command.keep<RunArguments>();
  arguments.declare(command);
  command.option("--data-dir", arguments.settings.data_dir, "DIR",
                 "Where queues and other state are kept.");
  command.option("--max-messages", arguments.settings.max_messages, "N",
                 "Stop after taking this many messages.");
  command.option("--max-seconds", arguments.max_seconds, "S", "Stop after this long.");
  command.option("--max-idle-seconds", arguments.max_idle_seconds, "S",
                 "Stop after this long without a message.");
  command.option("--shutdown-seconds", arguments.shutdown_seconds, "S",
                 "How long running messages get to finish.");
  command.flag("--dev", arguments.reloads,
               "Run until a signal, and reload the routes when they are saved.");
  declare_server_arguments(command, arguments.server);
  command.action([&arguments] { return run(arguments); });
}

}  // namespace caravan
