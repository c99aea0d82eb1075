#include <algorithm>
#include <cstdio>
#include <deque>

#include "cdc/formats.h"
#include "cdc/indexer.h"
#include "cdc/replicator.h"
#include "cli/command.h"
#include "io/loop.h"
#include "store/cassandra/key_value.h"
#include "store/local/data_directory.h"

namespace caravan {
namespace {

// In the order of their enumerators.
const std::vector<std::string> modes{"delta", "preimage", "postimage"};
const std::vector<std::string> levels{"any",    "one", "two",          "three",
                                      "quorum", "all", "local_quorum", "each_quorum"};

template <class Enum>
Enum choice(const std::vector<std::string>& names, std::string_view name) {
  const auto found = std::ranges::find(names, to_lower(name));
  if (found == names.end())
    throw error(Code::bad_config, "'{}' is not one of {}", printable(name), join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

struct ClusterArguments {
  void add_login(const Command& command, const std::string& prefix, std::string variable) {
    command.option(prefix + "user", username, "NAME", "For a cluster that needs a login.");
    command.option(prefix + "password", password, "TEXT", "That user's password.")
        .from_environment(std::move(variable));
    command.flag(prefix + "tls", uses_tls, "Use TLS.");
  }
  cql::Settings settings(std::string keyspace, const std::string& trusted_file) const {
    return {.contact_points = Address::parse_list(hosts, cql::default_port),
            .keyspace = std::move(keyspace),
            .username = username,
            .password = password,
            .tls = uses_tls ? client_tls({.trusted_file = trusted_file}) : nullptr};
  }

  std::string hosts = "127.0.0.1";
  std::string username;
  std::string password;
  bool uses_tls = false;
};

struct CdcArguments {
  std::string keyspace;
  std::vector<std::string> tables;
  ClusterArguments source;
  std::string trusted_file;
  std::string metadata_keyspace;
  std::string confidence = "30s";
  std::string read_level = "quorum";
  uint64_t queries = cdc::ReaderOptions().queries;
  std::string from = "earliest";
  std::string until;
  bool skips_lost = false;
  std::string data_dir = ".caravan";
  std::string checkpoint_table;

  std::string format = "box";
  ClusterArguments destination;
  std::string destination_keyspace;
  std::string mode = "delta";
  std::string write_level = "quorum";
  std::string index;
  search::ClientOptions search;
  bool repairs = false;
};

// What each of the commands needs: the source's logs, and readers for them.
class Job {
 public:
  explicit Job(const CdcArguments& arguments)
      : arguments_(arguments),
        session_(
            arguments.source.settings(cql::unquoted(arguments.keyspace), arguments.trusted_file)),
        folder_(arguments.data_dir) {
    const auto confidence = parse_duration(arguments.confidence);
    if (!confidence || *confidence < 0ms || arguments.queries == 0) {
      throw Error(
          Code::bad_config,
          "--confidence-window must be a duration such as 30s, and --max-queries at least 1");
    }
    options = {.confidence = *confidence,
               .queries = arguments.queries,
               .skips_lost = arguments.skips_lost,
               .consistency = choice<cql::Consistency>(levels, arguments.read_level)};
    options.set_span(arguments.from, arguments.until);
  }

  Task<> open() {
    for (const std::string& table : arguments_.tables) {
      co_await logs
          .emplace_back(session_, session_.settings().keyspace, cql::unquoted(table),
                        cql::unquoted(arguments_.metadata_keyspace))
          .open();
    }
  }

  // For the readers that are made next.
  void keep_checkpoints(std::string name) {
    options.name = std::move(name);
    if (arguments_.checkpoint_table.empty()) {
      folder_.create();
      options.checkpoints = &folder_.key_value();
    } else {
      remote_.push_back(store::owned_key_value(
          session_, {cql::unquoted(arguments_.checkpoint_table), options.name}));
      options.checkpoints = remote_.back().get();
    }
  }

  cdc::Reader& reader(cdc::Log& log) { return readers_.emplace_back(log, options); }

  // Until `work` ends or a signal comes. `figures` says what has been done, if that is to be shown.
  Task<> run(Task<> work, std::function<std::string()> figures = {}) {
    const auto show = [&]() -> Task<> {
      for (;;) {
        co_await sleep(5s);
        if (figures) say(figures());
      }
    };
    const auto interrupted = [this]() -> Task<> {
      co_await stop_signal();
      was_interrupted = true;
    };
    co_await cdc::first_of(cdc::first_of(std::move(work), show()), interrupted());
    for (cdc::Reader& reader : readers_)
      co_await with_deadline(reader.save(), 10s, Error(Code::timeout, "cannot save the position"));
    if (figures) say(figures());
  }

  cdc::ReaderOptions options;
  std::deque<cdc::Log> logs;
  bool was_interrupted = false;

 private:
  void say(std::string text) const {
    uint64_t changes = 0;
    Duration lag{};
    for (const cdc::Reader& reader : readers_) {
      changes += reader.changes();
      lag = std::max(lag, reader.lag());
    }
    if (!readers_.empty()) {
      text = fmt::format("{} changes read, {} behind; {}", changes,
                         format_duration(std::chrono::round<std::chrono::seconds>(lag)), text);
    }
    std::fputs((text + "\n").c_str(), stderr);
  }

  const CdcArguments& arguments_;
  cql::Session session_;
  store::DataDirectory folder_;
  std::vector<std::unique_ptr<store::CassandraKeyValue>> remote_;
  std::deque<cdc::Reader> readers_;
};

Task<int> print_changes(const CdcArguments& arguments) {
  Job job(arguments);
  co_await job.open();
  std::string text;
  const auto handler = [&](const std::vector<cdc::Change>& changes, Ack ack) -> Task<> {
    const bool is_json = arguments.format == "json";
    const bool is_box = arguments.format == "box";
    for (cdc::Batch rest = changes; !rest.empty();) {
      const cdc::Batch batch = cdc::take_batch(rest);
      for (const cdc::Change& change : batch) {
        if (is_json) {
          cdc::write_json(text, change);
        } else if (is_box) {
          cdc::write_box(text, change);
        } else if (change.is_image()) {
          continue;
        } else {
          cdc::write_debezium(text, change, batch);
        }
        text += '\n';
      }
    }
    print(text);
    text.clear();
    ack.done();
    return {};
  };
  std::vector<Task<>> tasks;
  for (cdc::Log& log : job.logs) tasks.push_back(job.reader(log).run(handler));
  co_await job.run(cdc::all_of(std::move(tasks)));
  co_return 0;
}

Task<int> replicate(const CdcArguments& arguments) {
  Job job(arguments);
  const auto mode = choice<cdc::Replicator::Mode>(modes, arguments.mode);
  const auto level = choice<cql::Consistency>(levels, arguments.write_level);
  cql::Session target(arguments.destination.settings({}, arguments.trusted_file));
  const std::string keyspace = cql::unquoted(
      arguments.destination_keyspace.empty() ? arguments.keyspace : arguments.destination_keyspace);
  co_await job.open();
  std::deque<cdc::Replicator> replicators;
  std::vector<std::string> ids;
  for (cdc::Log& log : job.logs) {
    ids.push_back(co_await replicators.emplace_back(log, target, keyspace, mode, level).check());
    if (keyspace == log.table()->keyspace &&
        target.nodes().front().id == log.session().nodes().front().id)
      throw Error(Code::bad_config, "the destination is the source itself");
  }
  std::vector<Task<>> tasks;
  for (size_t i = 0; i < ids.size(); ++i) {
    job.keep_checkpoints("replicate/" + ids[i]);
    tasks.push_back(
        job.reader(job.logs[i]).run(std::bind_front(&cdc::Replicator::handle, &replicators[i])));
  }
  co_await job.run(cdc::all_of(std::move(tasks)), [&] {
    uint64_t count = 0;
    for (const cdc::Replicator& replicator : replicators) count += replicator.inconsistencies();
    return mode == cdc::Replicator::Mode::preimage ? fmt::format("{} inconsistencies", count)
                                                   : "replayed in " + keyspace;
  });
  co_return 0;
}

search::IndexUrl index_url(const CdcArguments& arguments) {
  if (arguments.tables.size() != 1) throw Error(Code::bad_config, "an index holds one table");
  search::ClientOptions options = arguments.search;
  options.trusted_file = arguments.trusted_file;
  return {arguments.index, options};
}

Task<int> keep_index(const CdcArguments& arguments) {
  const search::IndexUrl url = index_url(arguments);
  Job job(arguments);
  co_await job.open();
  cdc::Indexer indexer(job.logs[0], url, job.options);
  job.keep_checkpoints("index/" + co_await indexer.create());
  const cdc::Indexer::Counts& counts = indexer.counts();
  co_await job.run(indexer.follow(job.reader(job.logs[0]), *job.options.checkpoints), [&] {
    return fmt::format("{} documents written, {} removed, {} rejected", counts.written,
                       counts.removed, counts.rejected);
  });
  co_return counts.rejected == 0 ? 0 : 1;
}

Task<int> verify(const CdcArguments& arguments) {
  const search::IndexUrl url = index_url(arguments);
  Job job(arguments);
  co_await job.open();
  cdc::Indexer indexer(job.logs[0], url, job.options);
  if (arguments.repairs) co_await indexer.create();
  const cdc::Indexer::Counts& counts = indexer.counts();
  const auto report = [](std::string_view kind, std::string_view id) {
    print(fmt::format("{} {}\n", kind, printable(id, SIZE_MAX)));
  };
  co_await job.run(indexer.verify(report, arguments.repairs), [&] {
    return fmt::format("{} rows compared, {} differences, {} repaired", counts.compared,
                       counts.differences, counts.written + counts.removed);
  });
  const uint64_t left = arguments.repairs ? counts.rejected : counts.differences;
  co_return left == 0 && !job.was_interrupted ? 0 : 1;
}

Command add_job(const Command& parent, std::string name, std::string description,
                CdcArguments& arguments, Task<int> (*job)(const CdcArguments&)) {
  const bool follows = name != "verify";
  const bool has_state = follows && name != "print";
  const bool has_index = name == "index" || name == "verify";
  const Command command = parent.add(std::move(name), std::move(description));
  command.option("-k,--keyspace", arguments.keyspace, "KEYSPACE", "Keyspace name.").required();
  command.option("-t,--table", arguments.tables, "TABLE", "Table name.").commas().required();
  command.option("-s,--source", arguments.source.hosts, "SOURCE",
                 "Address of a node in the source cluster.");
  arguments.source.add_login(command, "--", "CARAVAN_SOURCE_PASSWORD");
  command.option("--ca-file", arguments.trusted_file, "FILE",
                 "PEM authorities to trust, in place of the system's.");
  command.option("--confidence-window", arguments.confidence, "DURATION",
                 "How old a change must be to be read: more than the write timeout plus the "
                 "difference between writers' clocks.");
  command.option("--read-consistency", arguments.read_level, "LEVEL", "For reads of the source.");
  command.option("--metadata-keyspace", arguments.metadata_keyspace, "KEYSPACE",
                 "For a cluster that stands in for Scylla: the keyspace with its system tables.");
  if (follows) {
    command.option("--until", arguments.until, "now|TIME", "End there.");
    command.option("--max-queries", arguments.queries, "N", "Queries of the log in flight.");
    command.flag("--skip-lost", arguments.skips_lost,
                 "Go on even if changes have expired from the log unread.");
  }
  if (has_state) {
    command.option("--data-dir", arguments.data_dir, "DIR", "Where the position is saved.");
    command.option("--checkpoint-table", arguments.checkpoint_table, "TABLE",
                   "Save it in this table of the source's keyspace instead.");
  }
  if (has_index) {
    command.option("-i,--index", arguments.index, "URL", "http[s]://[USER@]HOST:PORT/INDEX.")
        .required();
    command.option("--index-password", arguments.search.password, "TEXT", "For the user in URL.")
        .from_environment("CARAVAN_INDEX_PASSWORD");
    command.option("--index-api-key", arguments.search.api_key, "KEY", "An API key for the index.")
        .from_environment("CARAVAN_INDEX_API_KEY");
  } else {
    command.option("--from", arguments.from, "earliest|now|TIME",
                   "Where to begin, unless a position is saved.");
  }
  command.action([&arguments, job] { return run_task([&] { return job(arguments); }); });
  return command;
}

}  // namespace

void add_cdc_command(const Command& parent) {
  const Command cdc = parent.add("cdc", "Read the change log of a ScyllaDB table.");
  auto& arguments = cdc.keep<CdcArguments>();
  add_job(cdc, "print", "Print a table's changes.", arguments, print_changes)
      .option("--format", arguments.format, "FORMAT", "How to show each change.")
      .one_of({"box", "json", "debezium"});

  const Command copy =
      add_job(cdc, "replicate", "Replay changes in another cluster.", arguments, replicate);
  copy.option("-d,--destination", arguments.destination.hosts, "DESTINATION",
              "Address of a node in the destination cluster.")
      .required();
  copy.option("--destination-keyspace", arguments.destination_keyspace, "KEYSPACE",
              "If it is not named as the source's.");
  arguments.destination.add_login(copy, "--destination-", "CARAVAN_DESTINATION_PASSWORD");
  copy.option("-m,--mode", arguments.mode, "MODE", "delta, preimage or postimage.");
  copy.option("--consistency-level", arguments.write_level, "LEVEL", "For writes.");

  add_job(cdc, "index", "Copy a table to a search index, and keep that in step.", arguments,
          keep_index);
  add_job(cdc, "verify", "List the differences between a table and its index.", arguments, verify)
      .flag("--repair", arguments.repairs, "Mend them too.");
}

}  // namespace caravan
