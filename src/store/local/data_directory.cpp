#include "store/local/data_directory.h"

#include <fcntl.h>

#include <array>
#include <cerrno>

#include "base/error.h"
#include "base/text.h"
#include "store/local/folder.h"
#include "store/local/journal.h"
#include "store/local/rocks.h"

namespace caravan::store {
namespace {

constexpr const char* format_file = "format";
constexpr std::string_view format = "caravan data 1\n";

}  // namespace

DataDirectory::DataDirectory(std::string path)
    : path_(std::move(path)), key_value_(open_rocks(path_ + "/state", [this](bool writing) {
        if (!writing) return lock();
        create();
        disk_folder(path_ + "/state")->create("LOCK");  // RocksDB does not sync its folder's name.
        return true;
      })) {}

DataDirectory::~DataDirectory() = default;

std::unique_ptr<BlockLog> DataDirectory::open_journal() {
  const std::string journal = path_ + "/journal";
  return store::open_journal(disk_folder(journal, [this, journal, claimed = lock()]() mutable {
    if (claimed) return;
    create();
    if (access(journal.c_str(), F_OK) == 0) {
      throw error(Code::bad_config, "another process has written to {} since this one started",
                  path_)
          .hint("start again, or choose another directory with --data-dir");
    }
    claimed = true;
  }));
}

bool DataDirectory::lock() {
  const std::lock_guard guard(mutex_);
  if (!locked_ && access((path_ + '/' + format_file).c_str(), F_OK) == 0) take_lock();
  return locked_;
}

void DataDirectory::create() {
  const std::lock_guard guard(mutex_);
  if (!locked_) take_lock();
}

bool DataDirectory::is_in_use() const {
  const Descriptor file(open((path_ + '/' + format_file).c_str(), O_RDONLY | O_CLOEXEC));
  struct flock probe = {.l_type = F_WRLCK};
  return file && fcntl(file.get(), F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

void DataDirectory::take_lock() {
  const auto folder = disk_folder(path_);
  const auto file = folder->create(format_file);
  Descriptor held(open(folder->path_of(format_file).c_str(), O_RDWR | O_CLOEXEC));
  struct flock whole = {.l_type = F_WRLCK};
  if (!held || fcntl(held.get(), F_OFD_SETLK, &whole) != 0) {
    const int number = errno;
    if (number != EWOULDBLOCK) throw os_error(number, "cannot lock " + path_);
    throw error(Code::bad_config, "another process is using the data directory {}", path_)
        .hint("stop it, or choose another with --data-dir");
  }
  std::array<char, 64> buffer{};
  const std::string_view found(buffer.data(), file->read(0, buffer));
  if (found.empty()) {
    file->write(0, {&format, 1});
    file->sync();
    folder->sync();
  } else if (found != format) {
    throw error(Code::bad_config, "{} has the format '{}', and this program reads '{}'", path_,
                printable(trim(found)), trim(format));
  }
  lock_ = std::move(held);
  locked_ = true;
}

}  // namespace caravan::store
