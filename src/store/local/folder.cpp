#include "store/local/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "base/error.h"
#include "io/files.h"

namespace caravan::store {
namespace {

template <class Result>
Result check(Result result, std::string_view action, const std::string& path) {
  const int number = errno;
  if (result < 0) throw os_error(number, fmt::format("cannot {} {}", action, path));
  return result;
}

class DiskFile final : public File {
 public:
  DiskFile(std::string path, int flags)
      : path_(std::move(path)), file_(files::open(path_, O_RDWR | flags, 0600)) {}

  uint64_t size() override { return check(lseek(file_.get(), 0, SEEK_END), "measure", path_); }

  size_t read(uint64_t offset, std::span<char> into) override {
    size_t done = 0;
    while (done < into.size()) {
      const auto at = static_cast<off_t>(offset + done);
      const ssize_t count = pread(file_.get(), into.data() + done, into.size() - done, at);
      if (check(count, "read", path_) == 0) break;
      done += count;
    }
    return done;
  }

  void write(uint64_t offset, std::span<const std::string_view> pieces) override {
    std::vector<iovec> all;
    for (const std::string_view piece : pieces) {
      if (!piece.empty()) all.push_back({const_cast<char*>(piece.data()), piece.size()});
    }
    for (std::span rest(all); !rest.empty();) {
      const int many = static_cast<int>(std::min<size_t>(rest.size(), IOV_MAX));
      size_t count = check(pwritev(file_.get(), rest.data(), many, static_cast<off_t>(offset)),
                           "write", path_);
      offset += count;
      for (; !rest.empty() && count >= rest[0].iov_len; rest = rest.subspan(1)) {
        count -= rest[0].iov_len;
      }
      if (count > 0)
        rest[0] = {static_cast<char*>(rest[0].iov_base) + count, rest[0].iov_len - count};
    }
  }

  void allocate(uint64_t size) override {
    errno = posix_fallocate(file_.get(), 0, static_cast<off_t>(size));
    check(-errno, "make room for", path_);
  }

  void sync() override { check(fdatasync(file_.get()), "sync", path_); }

 private:
  const std::string path_;
  const Descriptor file_;
};

class DiskFolder final : public Folder {
 public:
  DiskFolder(std::string path, std::function<void()> before_creating)
      : path_(std::move(path)), before_creating_(std::move(before_creating)) {}

  std::string path_of(const std::string& name) const override { return path_ + '/' + name; }

  std::vector<std::string> list() override {
    std::vector<std::string> names;
    const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path_.c_str()), closedir);
    if (!directory && errno == ENOENT) return names;
    check(directory ? 0 : -1, "read", path_);
    while (const dirent* entry = readdir(directory.get())) {
      if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
    }
    return names;
  }

  std::unique_ptr<File> open(const std::string& name) override {
    return std::make_unique<DiskFile>(path_of(name), 0);
  }
  std::unique_ptr<File> create(const std::string& name) override {
    if (before_creating_) before_creating_();
    if (access(path_.c_str(), F_OK) != 0) {
      files::make_folders(path_);
      check(chmod(path_.c_str(), 0700), "protect", path_);
    }
    return std::make_unique<DiskFile>(path_of(name), O_CREAT);
  }
  void rename(const std::string& from, const std::string& to) override {
    check(::rename(path_of(from).c_str(), path_of(to).c_str()), "rename", path_of(from));
  }
  void remove(const std::string& name) override {
    check(unlink(path_of(name).c_str()), "remove", path_of(name));
  }
  void sync() override { files::sync(files::open(path_, O_RDONLY).get(), path_); }

 private:
  const std::string path_;
  const std::function<void()> before_creating_;
};

}  // namespace

std::unique_ptr<Folder> disk_folder(std::string path, std::function<void()> before_creating) {
  return std::make_unique<DiskFolder>(std::move(path), std::move(before_creating));
}

}  // namespace caravan::store
