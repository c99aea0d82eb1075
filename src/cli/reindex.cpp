#include "clients/search/reindex/reindex.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "cli/command.h"
#include "io/files.h"
#include "io/loop.h"

namespace caravan {
namespace {

struct ReindexArguments {
  search::ReindexOptions options;
  std::string data_dir = ".caravan";
  std::string trusted_file;
  bool gzip = false;
  uint64_t stall_seconds = 300;
};

// A bar on a terminal, and otherwise a line now and then.
class Display {
 public:
  explicit Display(const search::ReindexProgress& progress) : progress_(progress) {}
  ~Display() { say(""); }

  Task<> run() {
    for (;;) {
      co_await sleep(on_terminal_ ? 200ms : 5s);
      if (progress_.total > 0) say(on_terminal_ ? bar() + figures() : figures() + "\n");
    }
  }
  void say(const std::string& text) const {
    std::fputs(((on_terminal_ ? "\r\x1B[K" : "") + text).c_str(), stderr);
  }
  double seconds() const { return std::chrono::duration<double>(Clock::now() - began_).count(); }
  double rate() const {
    return static_cast<double>(progress_.copied - progress_.resumed) / seconds();
  }

 private:
  uint64_t settled() const {
    return std::min(progress_.copied + progress_.rejected, progress_.total);
  }
  std::string bar() const {
    constexpr size_t width = 24;
    return fmt::format("[{:<{}}] ", std::string(settled() * width / progress_.total, '='), width);
  }
  std::string figures() const {
    std::string text = fmt::format("{}%  {} of {}  {:.0f}/s", settled() * 100 / progress_.total,
                                   settled(), progress_.total, rate());
    if (rate() <= 0) return text;
    const auto left =
        static_cast<int64_t>(static_cast<double>(progress_.total - settled()) / rate());
    return fmt::format("{}  {} left", text, format_duration(std::chrono::seconds(left + 1)));
  }

  const search::ReindexProgress& progress_;
  const bool on_terminal_ = ::isatty(STDERR_FILENO) != 0;
  const Clock::time_point began_ = Clock::now();
};

Task<std::string> copy(search::ReindexOptions options, search::ReindexProgress& progress) {
  Display display(progress);
  const Task<> showing = display.run();
  co_await search::reindex(options, progress,
                           [&](const Error& fault) { display.say(fault.message() + "\n"); });

  std::string text =
      fmt::format("{} {} documents from {} to {}{}", options.dry_run ? "would copy" : "copied",
                  options.dry_run ? progress.total : progress.copied, progress.from, progress.to,
                  progress.target_is_new ? " (new)" : "");
  if (!options.dry_run)
    text += fmt::format(" in {:.1f}s, {:.0f}/s", display.seconds(), display.rate());
  text += "\n";
  if (progress.resumed > 0)
    text += fmt::format("resumed: an earlier run had copied {} of them\n", progress.resumed);
  if (!options.dry_run)
    text += fmt::format("counted {} in the target; {} rejected\n", progress.in_target,
                        progress.rejected);
  if (!options.alias.empty()) {
    text += fmt::format("the alias {} {}\n", options.alias,
                        options.dry_run         ? "would be moved to the target"
                        : progress.rejected > 0 ? "was not moved"
                                                : "now names the target");
  }
  co_return text;
}

int reindex(ReindexArguments& arguments) {
  search::ReindexOptions& options = arguments.options;
  if (options.bulk.requests == 0 || options.bulk.bytes == 0 || arguments.stall_seconds == 0)
    throw Error(Code::bad_config,
                "--bulk-requests, --bulk-bytes and --max-stall-seconds must be at least 1");
  options.state_folder = files::join(arguments.data_dir, "reindex");
  options.longest_stall =
      std::chrono::seconds(std::min<uint64_t>(arguments.stall_seconds, 1'000'000'000));
  for (auto* end : {&options.from, &options.to}) {
    end->client.trusted_file = arguments.trusted_file;
    end->client.gzip = arguments.gzip;
  }
  search::ReindexProgress progress;
  print(run_task([&] { return copy(options, progress); }));
  return progress.rejected == 0 ? 0 : 1;
}

}  // namespace

void add_reindex_command(const Command& parent) {
  const Command command =
      parent.add("reindex", "Copy a search index to another, or to or from a file.");
  auto& arguments = command.keep<ReindexArguments>();
  search::ReindexOptions& options = arguments.options;
  command
      .option("FROM", options.from.place, "PLACE",
              "http[s]://[USER@]HOST:PORT/INDEX, or a JSON-lines file.")
      .required();
  command
      .option("TO", options.to.place, "PLACE",
              "The same. A new index gets the source's mappings and settings.")
      .required();
  command.option("--query", options.query, "JSON",
                 "Copy only the documents that match this clause.");
  command.option("--alias", options.alias, "NAME",
                 "Move this alias to the target once the copy is proved.");
  command.option("--rate", options.rate, "N", "The most documents a second; 0 is no limit.");
  command.flag("--dry-run", options.dry_run, "Say what would be copied, and change nothing.");
  command.option("--slices", options.readers, "N",
                 "How many slices of the source to read at once; 0 is one a shard, up to four.");
  command.option("--bulk-requests", options.bulk.requests, "N", "Bulk requests under way at once.");
  command.option("--bulk-bytes", options.bulk.bytes, "N", "The size of a full bulk request.");
  command.option("--max-stall-seconds", arguments.stall_seconds, "S",
                 "Give up after this long without progress.");
  command.option("--data-dir", arguments.data_dir, "DIR", "Where progress is saved, for resuming.");
  command.flag("--gzip", arguments.gzip, "Compress requests and replies, for a slow network.");
  command.option("--ca-file", arguments.trusted_file, "FILE",
                 "PEM authorities to trust, in place of the system's.");
  command.option("--from-password", options.from.client.password, "TEXT", "For the user in FROM.")
      .from_environment("CARAVAN_FROM_PASSWORD");
  command.option("--to-password", options.to.client.password, "TEXT", "For the user in TO.")
      .from_environment("CARAVAN_TO_PASSWORD");
  command.option("--from-api-key", options.from.client.api_key, "KEY", "An API key for FROM.")
      .from_environment("CARAVAN_FROM_API_KEY");
  command.option("--to-api-key", options.to.client.api_key, "KEY", "An API key for TO.")
      .from_environment("CARAVAN_TO_API_KEY");
  command.action([&arguments] { return reindex(arguments); });
}

}  // namespace caravan
