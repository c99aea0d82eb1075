// A file stays where it is until its message and all its copies have finished.

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <unordered_map>
#include <unordered_set>

#include "base/charset.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "components/file/file_finder.h"
#include "engine/inlet.h"
#include "engine/lane.h"
#include "engine/runtime.h"
#include "io/files.h"
#include "io/loop.h"
#include "io/timer.h"

namespace caravan {
namespace {

using ReadLock = FileOptions::ReadLock;

// The kernel refuses a read lease while any process has the file open for writing.
bool is_being_written(int descriptor) {
  ::fcntl(descriptor, F_SETSIG, SIGURG);  // Harmless, should a writer come during the lease.
  if (::fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN;
  ::fcntl(descriptor, F_SETLEASE, F_UNLCK);
  return false;
}

void move_file(const std::string& from, const std::string& to) {
  files::make_folders(std::string(files::parent(to)));
  if (std::rename(from.c_str(), to.c_str()) == 0) return;
  if (errno != EXDEV)
    throw os_error(errno, fmt::format("cannot move {} to {}", printable(from), printable(to)));
  std::filesystem::copy_file(from, to, std::filesystem::copy_options::overwrite_existing);
  files::sync(files::open(to, O_RDONLY).get(), to);
  ::unlink(from.c_str());
}

class FileConsumer final : public Consumer {
 public:
  FileConsumer(Compiler& compiler, FileOptions options)
      : options_(std::move(options)),
        runtime_(compiler.runtime()),
        route_(compiler.route_id()),
        finder_(compiler, options_),
        move_(
            move_rule(compiler, options_.move.empty() ? ".camel" : options_.move, options_.folder)),
        move_failed_(move_rule(compiler, options_.move_failed, options_.folder)),
        pre_move_(move_rule(compiler, options_.pre_move, options_.folder)),
        key_(options_.idempotent_key.empty() ? nullptr : compiler.simple(options_.idempotent_key)),
        remembers_(options_.idempotent.value_or(options_.leaves || key_)) {
    if (static_cast<int>(options_.leaves) + static_cast<int>(options_.deletes) +
            static_cast<int>(!options_.move.empty()) >
        1) {
      throw Error(Code::bad_config, "file takes only one of noop, delete and move");
    }
  }

  Task<> start() override {
    if (options_.makes_folders) files::make_folders(options_.folder);
    if (options_.must_exist && ::access(options_.folder.c_str(), F_OK) != 0) {
      throw error(Code::bad_config, "the folder {} does not exist", options_.folder);
    }
    return {};
  }

  Task<> run(Inlet& inlet) override {
    if (move_failed_) inlet.source_dead_letters();
    return options_.schedule.run(route_, [this, &inlet](bool last) { return poll(inlet, last); });
  }

  // Routes are not idle while a file is on its way.
  bool idle() const override { return !awaits_files_; }

 private:
  // A file from when it is taken until it is acknowledged.
  struct Taken {
    FoundFile file;
    std::string path;
    std::string key;
    Exchange described;
    Descriptor lock;
  };

  Task<size_t> poll(Inlet& inlet, bool last) {
    std::vector<FoundFile> found;
    const auto deadline = Clock::now() + (last ? options_.lock_timeout : 0ms);
    for (;;) {
      co_await offload([&] { found = finder_.list(); });
      forget_missing(found);
      finder_.refine(found);
      std::erase_if(found, [this](const FoundFile& file) { return !is_new(file); });
      const size_t changing =
          std::erase_if(found, [this](const FoundFile& file) { return !is_complete(file); });
      awaits_files_ = changing > 0 && !last;
      if (changing == 0 || Clock::now() >= deadline) {
        if (changing > 0 && last)
          runtime_.count_unfinished(route_, changing, "in files still being written");
        break;
      }
      const Lane::Busy busy;
      co_await sleep(20ms);
    }
    if (options_.per_poll > 0 && found.size() > static_cast<size_t>(options_.per_poll))
      found.resize(options_.per_poll);

    std::optional<Lane::Busy> busy;
    if (!found.empty()) busy.emplace();
    for (size_t i = 0; i < found.size(); ++i) {
      if (i % 64 == 63) co_await breathe();
      // Each large file that is under way holds a descriptor.
      while (open_files_ >= most_open_files) {
        inlet.starved();
        co_await wait_for(finished_, 100ms);
      }
      co_await inlet.room();
      take(inlet, std::move(found[i]), i, found.size());
    }
    if (found.empty() && options_.sends_empty) {
      co_await inlet.room();
      inlet.submit({}, {});
    }
    co_return found.size();
  }

  std::string key_of(const FoundFile& file) const {
    return key_ ? key_->evaluate(finder_.describe(file)).to_string() : file.name;
  }

  bool is_new(const FoundFile& file) const {
    const auto stuck = set_aside_.find(file.name);
    return !running_.contains(file.name) &&
           (stuck == set_aside_.end() || !stuck->second.is_unchanged(file.status)) &&
           !(remembers_ && seen_.contains(key_of(file)));
  }

  // What is remembered stays in proportion to what the folder holds.
  void forget_missing(const std::vector<FoundFile>& found) {
    constexpr size_t spare = 1000;
    if (seen_.size() + set_aside_.size() <= 2 * found.size() + spare) return;
    std::unordered_set<std::string> present;
    for (const FoundFile& file : found) present.insert({file.name, key_of(file)});
    std::erase_if(set_aside_, [&](const auto& entry) { return !present.contains(entry.first); });
    std::erase_if(seen_, [&](const auto& entry) {
      return entry.second + spare < finished_count_ && !present.contains(entry.first);
    });
  }

  // The change time is used because a copy can set the modification time to anything.
  bool is_complete(const FoundFile& file) const {
    const int64_t now = epoch_milliseconds();
    const int64_t changed =
        file.status.st_ctim.tv_sec * 1000 + file.status.st_ctim.tv_nsec / 1'000'000;
    const bool settles = options_.read_lock != ReadLock::none && options_.done_file_name.empty();
    if (settles && std::abs(now - changed) < options_.quiet_time.count()) return false;
    if (options_.min_age > 0ms && now - file.modified() < options_.min_age.count()) return false;
    const Descriptor opened(
        ::open(files::join(options_.folder, file.name).c_str(), O_RDONLY | O_CLOEXEC));
    return file.status.st_size >= options_.min_length &&
           !(opened && is_being_written(opened.get()));
  }

  void take(Inlet& inlet, FoundFile file, size_t index, size_t count) {
    auto taken = std::make_shared<Taken>(Taken{file, files::join(options_.folder, file.name),
                                               key_of(file), finder_.describe(file), Descriptor()});
    Exchange exchange = taken->described;
    try {
      Descriptor opened(::open(taken->path.c_str(), O_RDONLY | O_CLOEXEC));
      if (!opened && errno == ENOENT) return;
      if (!opened) throw os_error(errno, "cannot open " + printable(taken->path));
      const ReadLock kind = options_.read_lock;
      if (kind == ReadLock::marker_file || kind == ReadLock::file_lock ||
          kind == ReadLock::rename) {
        if (::flock(opened.get(), LOCK_EX | LOCK_NB) != 0) return;
        taken->lock = Descriptor(::fcntl(opened.get(), F_DUPFD_CLOEXEC, 0));
      }
      if (!is_as_found(*taken)) return;
      if (pre_move_) {
        const std::string moved = pre_move_->evaluate(exchange).to_string();
        move_file(std::exchange(taken->path, moved), moved);
        // As in Camel, the later moves start from here.
        exchange.headers.set(Bytes::fixed("CamelFileParent"), files::parent(moved));
        exchange.headers.set(Bytes::fixed("CamelFilePath"), moved);
        exchange.headers.set(Bytes::fixed("CamelFileAbsolutePath"), files::absolute(moved));
        taken->described = exchange;
      }
      exchange.body = files::content(std::move(opened), file.status.st_size, taken->path);
      if (!options_.charset.empty())
        exchange.body = recode(exchange.body, options_.charset, "UTF-8");
    } catch (...) {
      const Error failure = Error::current().during(printable(file.name));
      if (failure.code() == Code::unavailable) throw;
      runtime_.count_failure(route_, failure, "left in place");
      set_aside_[file.name] = file;
      return;
    }

    exchange.properties = {{"CamelBatchIndex", index},
                           {"CamelBatchSize", count},
                           {"CamelBatchComplete", index + 1 == count}};
    running_.insert(file.name);
    const size_t descriptors = exchange.body.stream() != nullptr || taken->lock ? 1 : 0;
    open_files_ += descriptors;
    inlet.submit(std::move(exchange),
                 Ack([this, taken, descriptors](Outcome outcome, const Error* failure) {
                   if (outcome == Outcome::reject && failure != nullptr)
                     runtime_.count_failure(route_, failure->during(printable(taken->file.name)),
                                            "moved aside");
                   open_files_ -= descriptors;
                   finished_.wake_all();
                   finish(*taken, outcome);
                 }));
  }

  static bool is_as_found(const Taken& taken) {
    struct stat now{};
    return ::stat(taken.path.c_str(), &now) == 0 && taken.file.is_unchanged(now);
  }

  void finish(const Taken& taken, Outcome outcome) {
    running_.erase(taken.file.name);
    try {
      if (outcome == Outcome::retry) {
        // Taking it again now would only repeat the parts that did finish.
        set_aside_[taken.file.name] = taken.file;
        if (pre_move_) move_file(taken.path, files::join(options_.folder, taken.file.name));
        return;
      }
      if (remembers_) seen_[taken.key] = ++finished_count_;
      if (options_.leaves && outcome == Outcome::done) return;
      if (!is_as_found(taken)) {
        log::warn(route_, "{} changed while it was read, so it stays to be read again",
                  printable(taken.file.name));
        return;
      }
      if (outcome == Outcome::done && options_.deletes) {
        if (::unlink(taken.path.c_str()) != 0)
          throw os_error(errno, "cannot delete " + printable(taken.path));
      } else {
        move_file(taken.path, (outcome == Outcome::reject && move_failed_ ? move_failed_ : move_)
                                  ->evaluate(taken.described)
                                  .to_string());
      }
      const bool own_marker = options_.done_file_name.find("{file:name") != std::string::npos;
      if (!options_.done_file_name.empty() && (own_marker || running_.empty())) {
        ::unlink(done_path(options_.done_file_name, files::join(options_.folder, taken.file.name))
                     .c_str());
      }
    } catch (...) {
      runtime_.count_failure(route_, Error::current(), "");
      set_aside_[taken.file.name] = taken.file;
    }
  }

  static constexpr size_t most_open_files = 128;

  FileOptions options_;
  Runtime& runtime_;
  std::string route_;
  FileFinder finder_;
  ExpressionPtr move_;
  ExpressionPtr move_failed_;
  ExpressionPtr pre_move_;
  ExpressionPtr key_;
  bool remembers_;

  std::unordered_set<std::string> running_;
  std::unordered_map<std::string, FoundFile> set_aside_;  // Until they change, or the next run.
  std::unordered_map<std::string, size_t> seen_;          // With the count at which each finished.
  size_t finished_count_ = 0;
  size_t open_files_ = 0;
  bool awaits_files_ = false;
  Signal finished_;
};

}  // namespace

ConsumerPtr file_consumer(Compiler& compiler, const FileOptions& options) {
  return std::make_shared<FileConsumer>(compiler, options);
}

}  // namespace caravan
