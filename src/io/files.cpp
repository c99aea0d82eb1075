#include "io/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace caravan::files {
namespace {

constexpr size_t piece_size = size_t{256} << 10;

struct OpenFile final : Stream, std::enable_shared_from_this<OpenFile> {
  std::unique_ptr<Reader> open() const override;
  std::optional<uint64_t> size() const override { return length; }

  Bytes read_at(uint64_t offset) const {
    const size_t wanted = std::min<uint64_t>(piece_size, length - offset);
    if (wanted == 0) return {};
    char* data = nullptr;
    Bytes piece = Bytes::allocate(wanted, data);
    const ssize_t count = ::pread(file.get(), data, wanted, static_cast<off_t>(offset));
    if (count < 0) throw os_error(errno, "cannot read " + printable(path));
    if (static_cast<size_t>(count) < wanted)
      throw error(Code::bad_message, "{} shrank while it was read", printable(path));
    return piece;
  }

  Descriptor file;
  uint64_t length = 0;
  std::string path;
};

struct FileReader final : Reader {
  Bytes next() override {
    Bytes piece = file->read_at(offset);
    offset += piece.size();
    return piece;
  }
  std::shared_ptr<const OpenFile> file;
  uint64_t offset = 0;
};

std::unique_ptr<Reader> OpenFile::open() const {
  auto reader = std::make_unique<FileReader>();
  reader->file = shared_from_this();
  return reader;
}

}  // namespace

Descriptor open(const std::string& path, int flags, int mode) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) throw os_error(errno, "cannot open " + printable(path));
  return file;
}

void write_all(int descriptor, std::string_view bytes, std::string_view path) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      throw os_error(errno, "cannot write " + printable(path));
    }
  }
}

void sync(int descriptor, std::string_view path) {
  // Pipes and devices have nothing to sync, and say EINVAL.
  if (::fdatasync(descriptor) != 0 && errno != EINVAL)
    throw os_error(errno, "cannot sync " + printable(path));
}

void make_folders(const std::string& path) {
  if (::access(path.c_str(), F_OK) == 0) return;
  const std::string above(parent(path));
  if (above != path) make_folders(above);
  if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST)
    throw os_error(errno, "cannot make the folder " + printable(path));
  sync(open(above, O_RDONLY | O_DIRECTORY).get(), above);
}

Value content(Descriptor file, uint64_t size, const std::string& path) {
  auto opened = std::make_shared<OpenFile>();
  opened->file = std::move(file);
  opened->length = size;
  opened->path = path;
  if (size <= piece_size) return Value::bytes(opened->read_at(0));
  return std::shared_ptr<const Stream>(std::move(opened));
}

std::string read_configuration(const std::string& path) {
  constexpr size_t largest = size_t{16} << 20;
  try {
    const Descriptor file = open(path, O_RDONLY);
    std::string text;
    for (char piece[65536]; text.size() <= largest;) {
      const ssize_t count = ::read(file.get(), piece, sizeof piece);
      if (count < 0) throw os_error(errno, "cannot read " + printable(path));
      if (count == 0) return text;
      text.append(piece, count);
    }
  } catch (const Error& failure) {
    throw Error(Code::bad_config, failure.message());
  }
  throw error(Code::bad_config, "{} is over the limit of {} MiB", printable(path), largest >> 20);
}

std::string join(std::string_view folder, std::string_view name) {
  if (name.starts_with('/') || folder == ".") return std::string(name);
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

std::string normal(std::string_view path) {
  std::string text = std::filesystem::path(path).lexically_normal();
  if (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return text.empty() ? "." : text;
}

std::string absolute(std::string_view path) {
  return normal(std::filesystem::absolute(path).native());
}

std::string_view parent(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace caravan::files
