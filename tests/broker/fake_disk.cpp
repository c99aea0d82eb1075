#include "fake_disk.h"

#include <cerrno>
#include <utility>

#include "base/error.h"

namespace caravan::store {

class FakeDisk::FakeFile final : public File {
 public:
  FakeFile(FakeDisk& disk, std::shared_ptr<Inode> inode) : disk_(disk), inode_(std::move(inode)) {}

  uint64_t size() override {
    const std::lock_guard lock(disk_.mutex_);
    return inode_->cached.size();
  }
  size_t read(uint64_t offset, std::span<char> into) override {
    const std::lock_guard lock(disk_.mutex_);
    return offset < size() ? inode_->cached.copy(into.data(), into.size(), offset) : 0;
  }
  void write(uint64_t offset, std::span<const std::string_view> pieces) override {
    const auto lock = disk_.step();
    for (const std::string_view piece : pieces) {
      grow(offset + piece.size());
      piece.copy(inode_->cached.data() + offset, piece.size());
      inode_->dirty.emplace_back(offset, piece.size());
      offset += piece.size();
    }
  }
  void allocate(uint64_t size) override {
    const auto lock = disk_.step();
    grow(size);
  }
  void sync() override {
    const auto lock = disk_.step();
    const auto dirty = std::exchange(inode_->dirty, {});
    if (std::exchange(disk_.fails_sync_, false)) throw os_error(EIO, "cannot sync");
    inode_->durable.resize(size());
    for (const auto& [offset, length] : dirty) {
      inode_->cached.copy(inode_->durable.data() + offset, length, offset);
    }
  }

 private:
  void grow(uint64_t wanted) {
    if (wanted <= size()) return;
    if (disk_.used_bytes() + wanted - size() > disk_.capacity_)
      throw os_error(ENOSPC, "cannot write");
    inode_->cached.resize(wanted);
  }

  FakeDisk& disk_;
  const std::shared_ptr<Inode> inode_;
};

class FakeDisk::FakeFolder final : public Folder {
 public:
  explicit FakeFolder(FakeDisk& disk) : disk_(disk) {}

  std::string path_of(const std::string& name) const override { return name; }
  std::vector<std::string> list() override {
    const std::lock_guard lock(disk_.mutex_);
    std::vector<std::string> found;
    for (const auto& [name, inode] : disk_.names_.back()) found.push_back(name);
    return found;
  }
  std::unique_ptr<File> open(const std::string& name) override {
    const std::lock_guard lock(disk_.mutex_);
    if (!disk_.names_.back().contains(name)) throw os_error(ENOENT, "cannot open " + name);
    return std::make_unique<FakeFile>(disk_, disk_.names_.back()[name]);
  }
  std::unique_ptr<File> create(const std::string& name) override {
    const auto lock = disk_.step();
    change().try_emplace(name, std::make_shared<Inode>());
    return open(name);
  }
  void rename(const std::string& from, const std::string& to) override {
    const auto lock = disk_.step();
    Names& names = change();
    names[to] = names.extract(from).mapped();
  }
  void remove(const std::string& name) override {
    const auto lock = disk_.step();
    change().erase(name);
  }
  void sync() override {
    const auto lock = disk_.step();
    disk_.names_ = {disk_.names_.back()};
  }

 private:
  Names& change() { return disk_.names_.emplace_back(Names(disk_.names_.back())); }

  FakeDisk& disk_;
};

std::unique_ptr<Folder> FakeDisk::folder() { return std::make_unique<FakeFolder>(*this); }

std::unique_lock<std::recursive_mutex> FakeDisk::step() {
  std::unique_lock lock(mutex_);
  if (--steps_left_ < 0) throw os_error(EIO, "no power");
  return lock;
}

void FakeDisk::cut_power_after(int steps) {
  const std::lock_guard lock(mutex_);
  steps_left_ = steps;
}

bool FakeDisk::has_power() {
  const std::lock_guard lock(mutex_);
  return steps_left_ >= 0;
}

void FakeDisk::restore_power(uint64_t seed) {
  constexpr size_t sector = 512;
  std::mt19937_64 random(seed);
  names_ = {names_[random() % names_.size()]};
  const uint64_t eighths_kept = random() % 9;
  for (const auto& [name, inode] : names_.back()) {
    if (random() % 2 == 0) inode->durable.resize(inode->cached.size());
    for (const auto& [offset, length] : std::exchange(inode->dirty, {})) {
      const size_t end = std::min(offset + length, inode->durable.size());
      for (size_t at = offset / sector * sector; at < end; at += sector) {
        const size_t count = std::min(sector, inode->durable.size() - at);
        if (random() % 8 < eighths_kept) inode->cached.copy(inode->durable.data() + at, count, at);
      }
    }
    inode->cached = inode->durable;
  }
  steps_left_ = INT64_MAX;
}

void FakeDisk::set_capacity(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  capacity_ = bytes;
}

void FakeDisk::fail_next_sync() {
  const std::lock_guard lock(mutex_);
  fails_sync_ = true;
}

void FakeDisk::flip_byte_in(std::string_view content) {
  for (const auto& [name, inode] : names_.back()) {
    const size_t at = inode->cached.find(content);
    if (at != std::string::npos) inode->durable[at] = inode->cached[at] ^= 1;
  }
}

uint64_t FakeDisk::used_bytes() {
  const std::lock_guard lock(mutex_);
  uint64_t bytes = 0;
  for (const auto& [name, inode] : names_.back()) bytes += inode->cached.size();
  return bytes;
}

}  // namespace caravan::store
