#include "base/error.h"
#include "base/log.h"
#include "cli/activemq_xml.h"
#include "cli/server_arguments.h"
#include "io/loop.h"
#include "io/timer.h"

namespace caravan {
namespace {

constexpr Duration time_to_close = 10s;
constexpr uint64_t mebibyte = uint64_t{1} << 20;

struct BrokerArguments {
  std::string configuration;
  std::string data_dir = ".caravan";
  broker::ServerOptions server;
  broker::BrokerOptions options;
  uint64_t memory = options.memory_bytes / mebibyte;
  uint64_t index = options.index_bytes / mebibyte;
  uint64_t disk = options.disk_bytes / mebibyte;
  uint64_t message = options.message_bytes / mebibyte;
};

uint64_t in_bytes(std::string_view option, uint64_t mebibytes, uint64_t most = UINT32_MAX) {
  if (mebibytes >= 1 && mebibytes <= most) return mebibytes * mebibyte;
  throw error(Code::bad_config, "{} must be from 1 to {}", option, most);
}

Task<> serve(BrokerArguments& arguments) {
  broker::BrokerOptions& options = arguments.options;
  if (!arguments.configuration.empty())
    read_activemq_xml(arguments.configuration, arguments.server, options);
  // Options that were given override the file.
  const BrokerArguments usual;
  if (arguments.memory != usual.memory)
    options.memory_bytes = in_bytes("--max-memory-mb", arguments.memory);
  options.index_bytes = in_bytes("--max-index-mb", arguments.index);
  if (arguments.disk != usual.disk) options.disk_bytes = in_bytes("--max-disk-mb", arguments.disk);
  if (arguments.message != usual.message)
    options.message_bytes = in_bytes("--max-message-mb", arguments.message, 1024);
  if (arguments.server.listen.empty())
    arguments.server.listen = {"tcp://127.0.0.1", "stomp://127.0.0.1"};

  store::DataDirectory data(arguments.data_dir);
  std::unique_ptr<broker::Broker> broker;
  {
    broker::Server server(arguments.server);
    data.create();
    broker = co_await broker::Broker::open(data.open_journal(), options);
    Task<int> stopped = stop_signal();
    server.start(*broker, data);
    co_await stopped;
  }
  co_await with_deadline(broker->close(), time_to_close,
                         Error(Code::timeout, "the store did not close in time"));
  log::info("broker", "stopped");
}

}  // namespace

void add_broker_command(const Command& parent) {
  const Command command = parent.add("broker", "Serve queues and topics until stopped.");
  auto& arguments = command.keep<BrokerArguments>();
  command.option("FILE", arguments.configuration, "FILE", "An activemq.xml to take settings from.");
  command.option("--data-dir", arguments.data_dir, "DIR", "Where the messages are kept.");
  declare_server_arguments(command, arguments.server);
  command.option("--max-memory-mb", arguments.memory, "N", "MiB of messages to keep in memory.");
  command.option("--max-index-mb", arguments.index, "N",
                 "Producers wait when the index, 32 bytes a message, has this many MiB.");
  command.option("--max-disk-mb", arguments.disk, "N",
                 "Producers wait when this many MiB of messages are stored.");
  command.option("--max-message-mb", arguments.message, "N", "Refuse bodies of more MiB.");
  command.flag("--prioritized", arguments.options.prioritized,
               "Deliver messages of higher priority first.");
  command.action([&arguments] {
    run_task([&] { return serve(arguments); });
    return 0;
  });
}

}  // namespace caravan
