#include "components/file/file_writes.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <map>
#include <set>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "io/files.h"

namespace caravan {
namespace {

// Beyond this many files, one sync of the file system costs less than one for each.
constexpr size_t most_single_syncs = 8;
constexpr size_t most_open_files = 256;

// Writes that share their syncs: all data first, then all renames.
class Round {
 public:
  // An append and a replacement of one file must not share a round.
  bool admits(const FileWrite& write) const {
    const auto earlier = appends_.find(write.path);
    return started_.size() < most_open_files &&
           (earlier == appends_.end() || earlier->second == (write.exists == FileExists::append));
  }

  void start(FileWrite& write) {
    appends_[write.path] = write.exists == FileExists::append;
    Started& started = started_.emplace_back(Started{&write, Descriptor()});
    try {
      // Going on after a failed append would put the file out of order.
      if (const auto earlier = failed_.find(write.path); earlier != failed_.end())
        throw earlier->second;
      open(started);
      if (!write.stream.is_null()) {
        const auto reader = write.stream.read();
        for (Bytes piece; !(piece = reader->next()).empty();)
          files::write_all(started.file.get(), piece, write.path);
      }
      files::write_all(started.file.get(), write.bytes, write.path);
      if (write.mode >= 0) ::fchmod(started.file.get(), write.mode);
    } catch (const Error& failure) {
      fail(started, failure);
    }
  }

  void finish() {
    std::set<dev_t> synced;
    each([&](Started& started) {
      if (started_.size() <= most_single_syncs)
        return files::sync(started.file.get(), started.write->path);
      if (synced.contains(started.device)) return;
      if (::syncfs(started.file.get()) != 0)
        throw os_error(errno, "cannot sync " + printable(started.write->path));
      synced.insert(started.device);
    });
    each([](Started& started) { publish(started); });
    std::set<std::string_view> folders;
    each([&](const Started& started) {
      const std::string_view folder = files::parent(started.write->path);
      if (!started.is_new || folders.contains(folder)) return;
      files::sync(files::open(std::string(folder), O_RDONLY | O_DIRECTORY).get(), folder);
      folders.insert(folder);
    });
    started_.clear();
    appends_.clear();
  }

 private:
  struct Started {
    FileWrite* write;
    Descriptor file;
    std::string temporary;
    off_t length_before = -1;
    dev_t device = 0;
    bool is_new = false;  // Its folder has changed.
  };

  static void open(Started& started) {
    const FileWrite& write = *started.write;
    struct stat status{};
    const bool exists = ::lstat(write.path.c_str(), &status) == 0;
    if (!exists && write.makes_folders) files::make_folders(std::string(files::parent(write.path)));
    const bool replaces =
        write.exists == FileExists::replace || write.exists == FileExists::try_rename;
    if (write.exists == FileExists::append) {
      started.file = files::open(write.path, O_WRONLY | O_CREAT | O_APPEND);
    } else if (exists && replaces && !S_ISREG(status.st_mode)) {
      // A link, pipe or device is written through, not replaced.
      started.file = files::open(write.path, O_WRONLY | O_CREAT | O_TRUNC);
    } else {
      started.temporary =
          files::join(files::parent(write.path), fmt::format(".caravan-{:x}.tmp", random_number()));
      started.file = files::open(started.temporary, O_WRONLY | O_CREAT | O_EXCL);
      if (exists && replaces) ::fchmod(started.file.get(), status.st_mode & 0777);
    }
    started.is_new = !exists || !started.temporary.empty() || !write.done_path.empty();
    ::fstat(started.file.get(), &status);
    started.device = status.st_dev;
    if (write.exists == FileExists::append) started.length_before = status.st_size;
  }

  static void publish(Started& started) {
    const FileWrite& write = *started.write;
    if (!started.temporary.empty()) {
      const bool keeps = write.exists == FileExists::fail || write.exists == FileExists::ignore ||
                         write.exists == FileExists::move;
      if (keeps && ::access(write.path.c_str(), F_OK) == 0) {
        if (write.exists == FileExists::ignore) return void(::unlink(started.temporary.c_str()));
        if (write.exists == FileExists::fail) {
          throw error(Code::bad_message, "File already exist: {}. Cannot write new file.",
                      printable(write.path))
              .as("org.apache.camel.component.file.GenericFileOperationFailedException");
        }
        files::make_folders(std::string(files::parent(write.moved_path)));
        rename(write.path, write.moved_path);
      }
      rename(started.temporary, write.path);
    }
    if (!write.done_path.empty()) files::open(write.done_path, O_WRONLY | O_CREAT);
  }

  static void rename(const std::string& from, const std::string& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0)
      throw os_error(errno, "cannot write " + printable(to));
  }

  template <class Action>
  void each(Action action) {
    for (Started& started : started_) {
      try {
        if (!started.write->failure) action(started);
      } catch (const Error& failure) {
        if (!started.write->failure) fail(started, failure);
      }
    }
  }

  void fail(Started& started, const Error& failure) {
    started.write->failure = failure;
    if (!started.temporary.empty()) ::unlink(started.temporary.c_str());
    if (started.length_before < 0) return;
    (void)!::ftruncate(started.file.get(), started.length_before);
    // Later appends to that file went with it.
    for (Started* later = &started + 1; later != started_.data() + started_.size(); ++later) {
      if (later->write->path == started.write->path) later->write->failure = failure;
    }
    if (failure.code() == Code::unavailable) failed_.emplace(started.write->path, failure);
  }

  std::vector<Started> started_;
  std::map<std::string_view, bool> appends_;
  std::map<std::string_view, Error> failed_;
};

}  // namespace

void perform(std::span<FileWrite> writes) {
  Round round;
  for (FileWrite& write : writes) {
    if (!round.admits(write)) round.finish();
    write.failure.reset();
    round.start(write);
  }
  round.finish();
}

}  // namespace caravan
